// Clang insists on linking a GPU-side runtime of its choice, but Ferry's is linked by its passes. Clang gets
// this instead, which has an effect only where the passes have not run: it makes the link fail with a hint.

extern "C" int ferry_passes_did_not_run__print_the_clang_config_again();

extern "C" int __kmpc_target_init(void * /*environment*/, void * /*scratch*/) {
  return ferry_passes_did_not_run__print_the_clang_config_again();
}
