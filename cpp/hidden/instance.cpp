// The build compiles this once for each instruction set, which PYIDENT_SET names.
#include "hidden/runs_kernel.hpp"
#include "hidden/tree_kernel.hpp"

namespace pyident::hidden::PYIDENT_SET {

const Kernel kKernel{over_runs, over_tree};

}  // namespace pyident::hidden::PYIDENT_SET
