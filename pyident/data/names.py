"""What a column's name says about its contents."""

import re

_COUNT = {"count", "counts", "freq", "freqs", "frequency", "frequencies", "occurrences", "tally"}
_MAYBE_COUNT = {"n", "observed", "nobs", "times", "total", "cases"}
_DERIVED = {
    *("percent", "percentage", "pct", "proportion", "prop", "share", "relative", "rel"),
    *("probability", "prob", "expected", "fitted", "cumulative", "cum"),
}
_ROW_NUMBER = {"id", "index", "idx", "row", "obs", "no", "trial", "step", "t", "unnamed0", "#"}
_ROW_NAME = {"rownames", "rowname", "rownumber", "rowid"}
_TIME = {
    *("year", "date", "day", "week", "month", "time", "timestamp", "datetime", "timetimestamp"),
    *("starttime", "endtime", "eventtime", "starttimestamp", "completetimestamp"),
    *("ts", "createdat", "created"),
}
_PERSON = {
    *("participant", "subject", "subj", "pp", "person", "patient", "respondent", "individual"),
    *("student", "child", "speaker", "user", "customer"),
}
_MEASUREMENT = {
    *("age", "rating", "score", "height", "weight", "length", "duration", "rt", "latency"),
    *("grade", "mark", "iq", "income", "salary", "price", "temperature", "accuracy", "correct"),
    *("response", "answer", "choice", "level", "rank", "year", "population", "cost"),
}
_TALLY = {"value", "number", "num", "amount", "size", "votes", "births", "mentions", "tokens"}
# The names in XES, the standard for event logs, and in the tools of process mining.
_CASE = {"case", "caseid", "caseconceptname", "casename", "trace", "traceid"}
_ACTIVITY = {"activity", "activityname", "conceptname", "event", "eventname", "action"}
_VALUE = {"value", "values", "outcome", "outcomes", "symbol", "result", "state", "label", "data"}
_SOURCE = {"participant", "subject", "subj", "pp", "id", "animal", "speaker", "session", "block"}
_TRIAL = {"step", "trial", "trialnumber", "trialnum", "trialno", "trialindex"}
_STRING = {"string", "sentence", "text", "word", "sequence", "utterance", "trace"}


def key(name: str) -> str:
    """The name without its case, spaces, underscores and other punctuation."""
    return re.sub(r"[\W_]", "", name).casefold() or name


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def means_count(name: str) -> bool:
    return key(name) in _COUNT


def may_mean_count(name: str) -> bool:
    """Whether the name is like "n" or "word count", which may be counts or what was observed."""
    return (key(name) in _MAYBE_COUNT or bool(_words(name) & _COUNT)) and not means_derived(name)


def means_derived(name: str) -> bool:
    """Whether the name is that of a column worked out from the counts, such as a percentage."""
    return "%" in name or bool(_words(name) & _DERIVED)


def means_row_number(name: str) -> bool:
    return means_row_name(name) or key(name) in _ROW_NUMBER or "id" in _words(name)


def means_row_name(name: str) -> bool:
    return key(name) in _ROW_NAME


def means_person(name: str) -> bool:
    """Whether the name is like "participant", "Subject ID" or "patient_no"."""
    return re.sub("(id|no|nr|number|name|code)$", "", key(name)) in _PERSON


def means_individual(name: str) -> bool:
    """Whether the name is that of a column that may say whose row this is."""
    named = key(name) in {"name", "firstname", "fullname", "id"}
    return named or means_person(name) or means_case(name)


def means_measurement(name: str) -> bool:
    """Whether the name is that of something measured on each row, and so of no count of rows."""
    words = _words(name) | {key(name)}
    return bool(words & _MEASUREMENT) and not words & (_COUNT | _MAYBE_COUNT | _TALLY - {"value"})


def means_tally(name: str) -> bool:
    """Whether the name is like "votes", which counts the names beside it."""
    return key(name) in _TALLY


def means_case(name: str) -> bool:
    return key(name) in _CASE


def means_activity(name: str) -> bool:
    return key(name) in _ACTIVITY


def means_step(name: str) -> bool:
    return means_trial(name) or key(name) in {"t", "position", "time"}


def means_source(name: str) -> bool:
    """Whether the name is that of a column that says who or what gave the row."""
    return bool(_words(name) & _SOURCE) or key(name).removesuffix("id") in _SOURCE


def means_trial(name: str) -> bool:
    return key(name) in _TRIAL


def means_time(name: str) -> bool:
    return key(name) in _TIME


def is_usual_name(name: str) -> bool:
    return key(name) in _VALUE or means_count(name)


def means_string(name: str) -> bool:
    return key(name).removesuffix("s") in _STRING


def means_total(label: str) -> bool:
    return key(label) in {"total", "totals", "grandtotal", "subtotal"}


def means_quantity(label: str) -> bool:
    """Whether the label is a quantifier, beside which "all" is one too."""
    return key(label) in {"some", "most", "few", "afew", "many", "several", "half", "any"}


def may_mean_total(label: str) -> bool:
    return means_total(label) or key(label) in {"", "sum", "all", "overall"}
