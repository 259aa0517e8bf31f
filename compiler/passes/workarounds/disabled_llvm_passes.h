// LLVM 19 and 22 have three passes that must not see Ferry's code.
// - The OpenMP optimiser gets ordinary programs wrong, also on the CPU device, as with `std::shuffle`.
//   Ferry's passes do that job.
// - Speculative execution moves a call out of its condition together with the promise of a defined result,
//   which later passes then take as proof of the condition.
// - The loop vectoriser packs bytes into words that the GPU can only unpack again.
//
// Their drivers also optimise the host's module a second time when they embed the images, which only costs
// time.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace ferry::passes {

void disable_llvm_passes(llvm::PassBuilder &builder);

} // namespace ferry::passes
