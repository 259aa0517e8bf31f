// Reads the statements of an `atomic compare`, and puts a marker in their place.
#include "compiler/wrappers/rewrites/rules.h"
#include "include/contract/fortran_rewrites.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace ferry::compiler {
namespace {

using contract::Capture;
using contract::Comparison;

struct Assignment {
  std::string variable;
  std::string value;
};

std::optional<Assignment> read_assignment(llvm::StringRef text) {
  const std::size_t at = find_outermost(text, [](llvm::StringRef rest) { return rest[0] == '='; });
  if (at == llvm::StringRef::npos || !match("^if *\\(", text).empty())
    return std::nullopt;
  return Assignment{text.take_front(at).trim().str(), text.drop_front(at + 1).trim().str()};
}

struct Operator {
  const char *spelling;
  Comparison test;
  /// With the sides exchanged.
  Comparison mirrored;
};
/// A spelling comes before those that it starts with.
constexpr std::array operators{Operator{".eqv.", Comparison::equal, Comparison::equal},
                               Operator{"==", Comparison::equal, Comparison::equal},
                               Operator{".eq.", Comparison::equal, Comparison::equal},
                               Operator{"<=", Comparison::less_or_equal, Comparison::greater_or_equal},
                               Operator{".le.", Comparison::less_or_equal, Comparison::greater_or_equal},
                               Operator{">=", Comparison::greater_or_equal, Comparison::less_or_equal},
                               Operator{".ge.", Comparison::greater_or_equal, Comparison::less_or_equal},
                               Operator{"<", Comparison::less, Comparison::greater},
                               Operator{".lt.", Comparison::less, Comparison::greater},
                               Operator{">", Comparison::greater, Comparison::less},
                               Operator{".gt.", Comparison::greater, Comparison::less}};

/// The fields have the specification's names.
class AtomicReader {
public:
  AtomicReader(Place first, Place end) : next_(first), end_(end) {}

  /// Returns the marker's arguments, or nothing if the statements have no known form.
  std::optional<std::string> read(bool captures, contract::AtomicOrder order) {
    const std::optional<Assignment> first = captures ? take_assignment() : std::nullopt;
    if (!read_conditional_update())
      return std::nullopt;
    if (first && canonical(first->variable) == canonical(condition_)) {
      r_ = first->variable;
      condition_ = first->value;
    } else if (first && !capture(first, Capture::before)) {
      return std::nullopt;
    }
    if (captures && r_ == "0" && capture_ == Capture::none && !capture(take_assignment(), Capture::after))
      return std::nullopt;
    if (!read_condition())
      return std::nullopt;
    take("^!\\$omp +end +atomic$");
    return fmt::format("{}, {}, {}, {}, {}, {}, {}, {}", static_cast<int>(test_), static_cast<int>(order),
                       static_cast<int>(capture_), update_.variable, e_, update_.value, v_, r_);
  }

  Place rest() const { return next_; }

private:
  std::vector<std::string> take(llvm::StringRef pattern) {
    std::vector<std::string> parts = next_ != end_ ? match(pattern, next_->text) : std::vector<std::string>();
    std::advance(next_, parts.empty() ? 0 : 1);
    return parts;
  }

  std::optional<Assignment> take_assignment() {
    std::optional<Assignment> assignment = next_ != end_ ? read_assignment(next_->text) : std::nullopt;
    std::advance(next_, assignment ? 1 : 0);
    return assignment;
  }

  bool capture(const std::optional<Assignment> &assignment, Capture when) {
    if (!assignment || canonical(assignment->value) != canonical(update_.variable) ||
        capture_ != Capture::none)
      return false;
    v_ = assignment->variable;
    capture_ = when;
    return true;
  }

  bool read_conditional_update() {
    const std::vector<std::string> start = take("^if *(\\(.*)");
    if (start.empty())
      return false;
    llvm::StringRef action = start[1];
    condition_ = take_bracketed(action);
    const bool is_construct = action.equals_insensitive("then");
    const std::optional<Assignment> update = is_construct ? take_assignment() : read_assignment(action);
    if (!update)
      return false;
    update_ = *update;
    if (is_construct && !take("^else$").empty() && !capture(take_assignment(), Capture::on_failure))
      return false;
    return !is_construct || !take("^end *if$").empty();
  }

  bool read_condition() {
    llvm::StringRef rest = condition_;
    if (const std::string inside = rest.starts_with("(") ? take_bracketed(rest) : ""; rest.empty())
      condition_ = inside;
    for (const Operator &relation : operators) {
      const llvm::StringRef text = condition_;
      const std::size_t at = find_outermost(text, [&relation](llvm::StringRef from) {
        return from.starts_with_insensitive(relation.spelling);
      });
      if (at == llvm::StringRef::npos)
        continue;
      const llvm::StringRef left = text.take_front(at);
      const llvm::StringRef right = text.drop_front(at + std::strlen(relation.spelling));
      const bool is_on_left = canonical(left) == canonical(update_.variable);
      test_ = is_on_left ? relation.test : relation.mirrored;
      e_ = is_on_left ? right : left;
      return is_on_left || canonical(right) == canonical(update_.variable);
    }
    return false;
  }

  Place next_;
  const Place end_;
  std::string condition_;
  Assignment update_;
  Comparison test_ = Comparison::equal;
  Capture capture_ = Capture::none;
  std::string e_;
  std::string v_ = "0";
  std::string r_ = "0";
};

/// A file may have made a stronger order its default.
contract::AtomicOrder find_order(const Source &source, const Directive &directive) {
  using enum contract::AtomicOrder;
  for (const auto &[name, order] :
       {std::pair("relaxed", relaxed), std::pair("acquire", acquire), std::pair("release", release),
        std::pair("acq_rel", acq_rel), std::pair("seq_cst", seq_cst)})
    if (directive.has(name))
      return order;
  const bool has_default = llvm::any_of(source, [](const Statement &statement) {
    return llvm::StringRef(statement.text).contains_insensitive("atomic_default_mem_order");
  });
  return has_default ? seq_cst : relaxed;
}

} // namespace

void mark_atomic_compare(Rewrite &rewrite, Place place, Directive &directive) {
  if (!directive.starts_with("atomic") || !directive.has("compare"))
    return;
  AtomicReader reader(std::next(place), rewrite.source.end());
  const std::optional<std::string> arguments =
      reader.read(directive.has("capture"), find_order(rewrite.source, directive));
  if (!arguments)
    return;
  rewrite.source.erase(std::next(place), reader.rest());
  insert_statements(rewrite.source, place, *place,
                    rewrite.call_marker(contract::marker::atomic_compare, *arguments));
  directive.clauses.clear();
}

} // namespace ferry::compiler
