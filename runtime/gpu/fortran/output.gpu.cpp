// `print` and `write`. List-directed output to the standard streams becomes a format of C's and its
// arguments, and so works in a program whose main part is not Fortran. Any other statement becomes a
// `Record`.
#include "runtime/gpu/fortran/record.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
extern "C" void __ferry_print_message(unsigned long destination, const char *format,
                                      const unsigned long *arguments, unsigned count);

namespace ferry::device {

using Item = contract::FortranItem;

/// A long statement becomes several messages, and other threads' output may come between them.
class Statement {
public:
  void begin(u64 destination) {
    destination_ = destination;
    size_ = count_ = 0;
    follows_text_ = false;
    record_.begin();
  }

  void add_format(const u8 *text, u64 size) { record_.add(Item::format, text, size); }

  /// Strings that follow each other have no blank between them.
  void add_text(const u8 *text, u64 size) {
    if (is_record())
      return record_.add(Item::text, text, size);
    if (!follows_text_)
      add(" ");
    follows_text_ = true;
    for (u64 at = 0; at < size; ++at) {
      const char plain[] = {static_cast<char>(text[at]), '\0'}; // NOLINT(modernize-avoid-c-arrays)
      if (text[at] == '%' || text[at] == '\0')
        add("%c", text[at]);
      else
        add(plain);
    }
  }

  void add_integer(i64 value) {
    if (is_record())
      return record_.add(Item::integer, &value, sizeof value);
    add(" %ld", value);
    follows_text_ = false;
  }
  void add_logical(bool value) {
    if (const i64 word = value; is_record())
      return record_.add(Item::logical, &word, sizeof word);
    add(value ? " T" : " F");
    follows_text_ = false;
  }
  template <class Real> void add_real(Real value) {
    if (is_record())
      return record_.add(Item::real, &value, sizeof value);
    add(" ");
    add_number(value);
  }
  template <class Real> void add_complex(Real re, Real im) {
    if (const Real parts[] = {re, im}; is_record()) // NOLINT(modernize-avoid-c-arrays)
      return record_.add(Item::complex, parts, sizeof parts);
    add(" (");
    add_number(re);
    add(",");
    add_number(im);
    add(")");
  }

  void add_element(const Descriptor &array, u64 index) {
    const u8 *element = array.element(index);
    if (array.is_integer())
      return add_integer(integer_at(array, index));
    if (array.is_logical())
      return add_logical(integer_at(array, index) != 0);
    switch (array.type) {
    case Descriptor::real_4: return add_real(read<float>(element));
    case Descriptor::real_8: return add_real(read<double>(element));
    case Descriptor::complex_4:
      return add_complex(read<float>(element), read<float>(element + sizeof(float)));
    case Descriptor::complex_8:
      return add_complex(read<double>(element), read<double>(element + sizeof(double)));
    case Descriptor::character: return add_text(element, array.element_size);
    default: fail("GPU code can print only numbers of up to 8 bytes, logicals and strings");
    }
  }

  void end() {
    if (!is_record()) {
      add("\n");
      send();
      return;
    }
    const u64 text = reinterpret_cast<u64>(record_.text());
    __ferry_print_message(destination_, "%s", &text, 1);
    record_.end();
  }

private:
  static constexpr u32 most_characters = 500;
  static constexpr u32 most_arguments = 64;
  static constexpr u32 longest_part = 8;

  bool is_record() const { return (destination_ & contract::to_fortran_unit) != 0; }

  void send() {
    format_[size_] = '\0';
    __ferry_print_message(destination_, format_, arguments_, count_);
    size_ = count_ = 0;
  }

  [[gnu::noinline]] void add(const char *part) {
    if (size_ + longest_part > most_characters || count_ == most_arguments)
      send();
    while (*part != '\0')
      format_[size_++] = *part++;
  }
  void add(const char *part, u64 argument) {
    add(part);
    arguments_[count_++] = argument;
  }

  template <class Real> void add_number(Real value) {
    add(sizeof value == sizeof(float) ? "%r" : "%R", __builtin_bit_cast(u64, double{value}));
    follows_text_ = false;
  }

  u64 destination_;
  u64 arguments_[most_arguments]; // NOLINT(modernize-avoid-c-arrays)
  char format_[most_characters];  // NOLINT(modernize-avoid-c-arrays)
  u32 size_;
  u32 count_;
  bool follows_text_;
  Record record_;
};

namespace {

FERRY_INLINE Statement *begin_statement(u64 destination) {
  auto *statement = static_cast<Statement *>(malloc(sizeof(Statement)));
  if (statement == nullptr)
    report_no_room_to_print();
  statement->begin(destination);
  return statement;
}

FERRY_INLINE u64 destination_of(i32 unit) { return contract::to_fortran_unit | static_cast<u32>(unit); }

} // namespace

FERRY_HOT_ENTRY Statement *_FortranAioBeginExternalListOutput(i32 unit, const char *, i32) {
  constexpr i32 error_unit = 0;
  constexpr i32 output_unit = 6;
  return begin_statement(unit == error_unit    ? contract::to_stderr
                         : unit == output_unit ? contract::to_stdout
                                               : destination_of(unit));
}

FERRY_HOT_ENTRY Statement *_FortranAioBeginExternalFormattedOutput(const u8 *format, u64 size,
                                                                   const Descriptor *array, i32 unit,
                                                                   const char *, i32) {
  Statement *statement = begin_statement(destination_of(unit));
  statement->add_format(array != nullptr ? array->data : format,
                        array != nullptr ? array->count() * array->element_size : size);
  return statement;
}

/// The host flushes the units after each kernel's output.
FERRY_HOT_ENTRY Statement *_FortranAioBeginFlush(i32 /*unit*/, const char *, i32) { return nullptr; }
FERRY_ENTRY void _FortranAFlush(i32 /*unit*/) {}

FERRY_ENTRY i32 _FortranAioEndIoStatement(Statement *statement) {
  if (statement != nullptr)
    statement->end();
  free(statement);
  return 0;
}
FERRY_ENTRY void _FortranAioEnableHandlers(Statement *, bool, bool, bool, bool, bool) {}

FERRY_ENTRY bool _FortranAioOutputAscii(Statement *to, const u8 *text, u64 size) {
  to->add_text(text, size);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputInteger8(Statement *to, signed char value) {
  to->add_integer(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputInteger16(Statement *to, i16 value) {
  to->add_integer(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputInteger32(Statement *to, i32 value) {
  to->add_integer(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputInteger64(Statement *to, i64 value) {
  to->add_integer(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputLogical(Statement *to, bool value) {
  to->add_logical(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputReal32(Statement *to, float value) {
  to->add_real(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputReal64(Statement *to, double value) {
  to->add_real(value);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputComplex32(Statement *to, float re, float im) {
  to->add_complex(re, im);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputComplex64(Statement *to, double re, double im) {
  to->add_complex(re, im);
  return true;
}
FERRY_ENTRY bool _FortranAioOutputDescriptor(Statement *to, const Descriptor &array) {
  for (u64 index = 0, count = array.count(); index < count; ++index)
    to->add_element(array, index);
  return true;
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
