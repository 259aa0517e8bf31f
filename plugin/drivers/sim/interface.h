// What the simulator and the code that its translator makes from PTX agree on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry::sim {

// NOLINTBEGIN(readability-identifier-naming): these read as built-in types
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
// NOLINTEND(readability-identifier-naming)

constexpr u32 warp_size = 32;

/// Device memory is one reservation of addresses, which the host cannot touch. An address's contents lie
/// `device_span` bytes above it. The page table has a byte for each page: 0 if the page is allocated.
constexpr u64 device_span = u64{1} << 38U;
constexpr u64 device_page = u64{1} << 21U;

/// Shared, local and parameter memory each have a *window* of generic addresses, which no host uses. There
/// the low 32 bits are the address in the state space, and the bits above them tell whose memory it is.
constexpr unsigned window_shift = 52;
constexpr u64 window_owners = u64{1} << (window_shift - 32);
enum class Window : u8 { none, shared, local, parameter };

constexpr u64 window_address(Window window, u64 owner = 0) {
  return static_cast<u64>(window) << window_shift | owner << 32U;
}

/// As on the GPU, a block's variables do not start at address 0.
constexpr u32 reserved_shared_bytes = 1024;

/// Bits that describe an access. An atomic one reads and writes. It `combines` if the assembler may merge the
/// atomics of a warp's lanes into one, where they have the same address.
enum Access : u8 { reads = 1, writes = 2, combines = 4 };

enum class BarrierKind : u8 { wait, arrive };
enum class WarpOperation : u8 {
  synchronize,
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  ballot,
  match,
  sum,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  bit_and,
  bit_or,
  bit_xor,
};
enum class Stop : u8 { exit, trap, stack_overflow, unsupported };
enum class Rounding : u8 { nearest, toward_zero, down, up };
/// The integers have 64 bits.
enum class Format : u8 { signed_integer, unsigned_integer, f16, bf16, f32, f64 };
enum class Arithmetic : u8 { add, multiply, fused_multiply_add, divide, square_root };

struct Thread;

/// A translated kernel or function. Each buffer holds its values in order, each at its own alignment.
using Routine = void (*)(Thread *, void *results, const void *parameters);

/// What translated code calls. All values are 64 bits wide, and a `site` is an index of `Description::sites`.
struct Services {
  /// The host's pointer for an access that the inline test has not passed. It may fault instead.
  u64 (*resolve)(Thread *, u64 generic_address, u64 size, u64 access, u64 site);
  /// Follows each instruction by which a thread could wait for another, or release one.
  u64 (*poll)(Thread *, u64 changed_memory);
  u64 (*sleep)(Thread *);
  u64 (*nanoseconds)(Thread *);
  /// `threads` is 0 for the whole block. The result's low half counts the threads that voted true, and its
  /// high half those that arrived.
  u64 (*barrier)(Thread *, u64 kind, u64 number, u64 threads, u64 vote, u64 site);
  /// `selector` has a shuffle's operand b in its low half and c in its high half. The result's high half says
  /// whether a shuffle's source was in range; for the other operations it has the lanes that took part.
  u64 (*collective)(Thread *, u64 operation, u64 mask, u64 value, u64 selector, u64 site);
  u64 (*active_mask)(Thread *, u64 instruction, u64 site);
  /// Faults unless the address is a function of the image.
  u64 (*require_function)(Thread *, u64 address, u64 site);
  /// Does not return. `text` is a C string that says what is unsupported.
  u64 (*stop)(Thread *, u64 reason, u64 text, u64 site);
  u64 (*convert)(Thread *, u64 bits, u64 from, u64 to, u64 rounding);
  u64 (*calculate)(Thread *, u64 arithmetic, u64 format, u64 rounding, u64 a, u64 b, u64 c);

  /// The functions that CUDA gives to device code.
  Routine vprintf;
  Routine malloc;
  Routine free;
  Routine assert_fail;
};

/// What translated code sees of a GPU thread. Only the last three fields change while a routine runs, and
/// `number` in a kernel that `runs_rows`.
struct Thread {
  std::array<u32, 3> thread_index;
  std::array<u32, 3> block_size;
  std::array<u32, 3> block_index;
  std::array<u32, 3> grid_size;
  /// Within the block, with x varying fastest.
  u32 number;
  /// A kernel that `runs_rows` goes on with the threads that follow along x, up to this index.
  u32 row_end;
  u32 multiprocessor;
  const Services *services;

  /// The first device address. Another value makes every access go through `Services::resolve`.
  u64 device_base;
  const u8 *page_table;
  u8 *shared;
  u8 *local;
  u64 shared_window;
  u64 local_window;
  u32 shared_size;
  u32 dynamic_shared_address;
  u32 dynamic_shared_size;
  u32 local_size;
  /// The host's stack must not grow below this.
  u64 native_stack_limit;

  /// Local memory is in use up to here.
  u32 local_top;
  /// The bytes that would still be free on the GPU's stack.
  u32 stack_left;
  /// The site of the innermost call in the user's own source. Reports use it for site 0, which has no line.
  u32 call_site;
};

template <class T> struct Table {
  const T *data;
  u64 size;

  const T *begin() const { return data; }
  const T *end() const { return data + size; }
};

/// A translated image, under the symbol `description_symbol`. Names and `sites` hold offsets into `strings`.
struct Description {
  struct Kernel {
    u64 name;
    u64 routine;
    u64 parameter_bytes;
    /// The kernel neither waits nor calls, so its routine loops over a *row*: the block's threads along x.
    /// The optimiser moves their common work out of that loop.
    u64 runs_rows;
    u64 max_threads;
    u64 required_threads;
    /// In the simulator's layout, which may be larger than the GPU's.
    u64 shared_bytes;
    u64 gpu_registers;
    u64 gpu_stack_bytes;
    u64 gpu_shared_bytes;
    /// A *deferred* kernel is compiled when it is first launched, from this bitcode in `strings`. Its routine
    /// is null.
    u64 bitcode;
    u64 bitcode_size;
  };
  /// All the variables lie in one block of device memory. `initial` is an offset into `strings`.
  struct Variable {
    u64 name;
    u64 offset;
    u64 size;
    u64 initial;
    u64 initial_size;
  };
  struct Relocation {
    /// `target` is an index of `routines` for a function, and else an offset in the variables' block.
    u64 offset;
    u64 is_function;
    u64 target;
    u64 shift;
    u64 size;
  };

  Table<Kernel> kernels;
  Table<Variable> variables;
  Table<Relocation> relocations;
  Table<Routine> routines;
  Table<u64> sites;
  Table<char> strings;
  u64 variable_bytes;
  u64 prints;
  u64 allocates;
  /// Where the loader writes the device address of the variables' block.
  u64 *variable_base;
};

/// A deferred kernel once it is compiled, under the same symbol.
struct KernelDescription {
  Routine entry;
  /// Where the loader writes what the kernel needs of its image.
  u64 *variable_base;
  const Routine **routines;
};

constexpr const char *description_symbol = "ferry_sim_description";

} // namespace ferry::sim
