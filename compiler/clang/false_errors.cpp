// Clang 19 and 22 report these of valid code, and then go on as if they had not.
#include "compiler/clang/compilation.h"

#include <clang/Basic/DiagnosticSema.h>

namespace ferry::front_end {

void ignore_false_errors(clang::DiagnosticsEngine &diagnostics) {
  constexpr std::array errors{
      // This rule for lambdas is applied to parallel regions too, and to `link` variables. The link names a
      // variable that the device really lacks.
      clang::diag::err_omp_lambda_capture_in_declare_target_not_to,
      // In a template, a `scan` is checked before its loop's `reduction` has been.
      clang::diag::err_omp_inclusive_exclusive_not_reduction,
      clang::diag::err_omp_reduction_not_inclusive_exclusive,
      // LLVM's back end has variable arguments.
      clang::diag::err_va_arg_in_device};
  for (const auto error : errors)
    diagnostics.setSeverity(error, clang::diag::Severity::Ignored, {});
}

} // namespace ferry::front_end
