#include "compiler/wrappers/rewrites/source.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace ferry::compiler {
namespace {

/// A statement's label and its construct's name.
constexpr const char *head = "^([0-9]+ *)?([a-z0-9_]+ *: *)?";

/// Returns the label that ends the loop, which is empty for `end do`. Nothing if it is no loop.
std::optional<std::string> read_loop_start(const Statement &statement) {
  const std::vector<std::string> parts =
      match(std::string(head) + "do *0*([0-9]*) *,? *($|while *\\(|concurrent *\\(|[a-z][a-z0-9_]* *=)",
            statement.text);
  const bool is_assignment = !parts.empty() && parts[4].ends_with('=') && !is_counted_loop(statement);
  return parts.empty() || is_assignment ? std::nullopt : std::optional(parts[3]);
}

std::string label_of(const Statement &statement) { return match("^0*([0-9]*)", statement.text)[1]; }

} // namespace

Source read_source(llvm::StringRef preprocessed) {
  Source lines;
  Statement next;
  bool is_continued = false;
  for (llvm::StringRef line : llvm::split(preprocessed, '\n')) {
    if (const auto parts = match("^#line( \"(.*)\")? ([0-9]+)$", line); !parts.empty()) {
      next.file = parts[1].empty() ? next.file : parts[2];
      llvm::to_integer(parts[3], next.line);
      continue;
    }
    // Conditional lines are always compiled, since the wrapper turns OpenMP on.
    if (!is_continued && line.starts_with("!$ "))
      line = line.drop_front(2);
    if (!is_continued)
      lines.push_back(next);
    line = is_continued ? line.split('&').second : line.ltrim();
    is_continued = line.consume_back("&");
    lines.back().text += line;
    ++next.line;
  }
  Source source;
  for (const Statement &line : lines)
    for (const std::string &text :
         line.text.starts_with('!') ? std::vector{line.text} : split_outermost(line.text, ';'))
      if (!text.empty())
        source.push_back({text, line.file, line.line});
  return source;
}

std::string write_source(const Source &source) {
  std::string text;
  for (const Statement &statement : source)
    text += fmt::format("#line {} \"{}\"\n{}\n", statement.line, statement.file, statement.text);
  return text;
}

void insert_statements(Source &source, Place place, const Statement &model,
                       const std::vector<std::string> &texts) {
  for (const std::string &text : texts)
    source.insert(place, {text, model.file, model.line});
}

std::vector<std::string> match(llvm::StringRef pattern, llvm::StringRef text) {
  static llvm::StringMap<llvm::Regex> compiled;
  llvm::SmallVector<llvm::StringRef> groups;
  if (!compiled.try_emplace(pattern, pattern, llvm::Regex::IgnoreCase).first->second.match(text, &groups))
    return {};
  return {groups.begin(), groups.end()};
}

bool mentions(llvm::StringRef text, const std::string &name) {
  return !match("(^|[^a-z0-9_%])" + name + "($|[^a-z0-9_])", text).empty();
}

std::size_t find_outermost(llvm::StringRef text, llvm::function_ref<bool(llvm::StringRef)> accepts) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (quote == 0 && depth == 0 && accepts(text.drop_front(at)))
      return at;
    if (quote != 0)
      quote = character == quote ? '\0' : quote;
    else if (character == '"' || character == '\'')
      quote = character;
    else if (llvm::StringRef("([{").contains(character))
      ++depth;
    else if (llvm::StringRef(")]}").contains(character))
      --depth;
  }
  return llvm::StringRef::npos;
}

std::vector<std::string> split_outermost(llvm::StringRef text, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const std::size_t end =
        find_outermost(text, [separator](llvm::StringRef rest) { return rest[0] == separator; });
    parts.push_back(text.take_front(end).trim().str());
    if (end == llvm::StringRef::npos)
      return parts;
    text = text.drop_front(end + 1);
  }
}

std::string take_bracketed(llvm::StringRef &text) {
  const llvm::StringRef inside = text.drop_front();
  const std::size_t end =
      find_outermost(inside, [](llvm::StringRef rest) { return rest[0] == ')' || rest[0] == '}'; });
  text = inside.substr(end).substr(1).ltrim();
  return inside.take_front(end).trim().str();
}

std::string canonical(llvm::StringRef text) {
  std::string plain = text.lower();
  std::erase(plain, ' ');
  return plain;
}

bool is_counted_loop(const Statement &statement) {
  const std::vector<std::string> parts =
      match(std::string(head) + "do *[0-9]* *,? *[a-z][a-z0-9_]* *=(.*)", statement.text);
  return !parts.empty() && split_outermost(parts[3], ',').size() > 1;
}

Place find_loop_end(Place start, Place end) {
  std::vector<std::string> open;
  for (auto place = start; place != end; ++place) {
    if (const std::optional<std::string> label = read_loop_start(*place)) {
      open.push_back(*label);
      continue;
    }
    const std::string label = label_of(*place);
    const std::size_t depth = open.size();
    // Several loops may end at one label.
    while (!label.empty() && !open.empty() && open.back() == label)
      open.pop_back();
    if (open.size() == depth && depth != 0 && !match("^[0-9 ]*end *do( +[a-z0-9_]+)?$", place->text).empty())
      open.pop_back();
    if (open.empty())
      return depth != 0 ? place : end;
  }
  return end;
}

Place find_block_end(Place start, Place end) {
  int depth = 0;
  for (auto place = start; place != end; ++place) {
    depth += match(std::string(head) + "block$", place->text).empty() ? 0 : 1;
    if (depth == 0)
      return end;
    depth -= match("^[0-9 ]*end *block( +[a-z0-9_]+)?$", place->text).empty() ? 0 : 1;
    if (depth == 0)
      return place;
  }
  return end;
}

} // namespace ferry::compiler
