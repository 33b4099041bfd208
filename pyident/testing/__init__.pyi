from .family_check import check_family
from .language_check import check_language_learner
from .learner_check import check_learner
from .model_check import check_model
from .sampler_check import assert_samples_from
from .strategies import (
    ce_lists,
    coce_lists,
    ergodic_chains,
    informants,
    measures,
    pmfs,
    regular_languages,
    streams,
    texts,
)

__all__ = [
    "assert_samples_from",
    "ce_lists",
    "check_family",
    "check_language_learner",
    "check_learner",
    "check_model",
    "coce_lists",
    "ergodic_chains",
    "informants",
    "measures",
    "pmfs",
    "regular_languages",
    "streams",
    "texts",
]
