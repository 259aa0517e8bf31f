// Compares the host's signatures with the device's, member by member. A member that device code never names
// does not count. Nor do the names of types, since a template may have an alignment among its arguments.
#include "compiler/clang/host_agreement.h"

#include <llvm/Support/FormatVariadic.h>
#include <set>

namespace ferry::front_end {
namespace {

std::string format_bits(std::uint64_t bits) {
  return bits % 8 == 0 ? std::to_string(bits / 8) + " bytes" : std::to_string(bits) + " bits";
}

class Comparison {
public:
  Comparison(const Signatures &host, const Signatures &device) : host_(host), device_(device) {}

  /// Empty if the two types agree. `pointers` is how many pointers to follow whatever they lead to. Further
  /// ones are followed to a record only if device code uses that, since they may lead to the host's own data.
  std::string find_difference(std::int64_t on_host, std::int64_t on_device, const std::string &what,
                              int pointers) {
    const TypeSignature &host = host_.types.at(on_host);
    const TypeSignature &device = device_.types.at(on_device);
    if (host.kind == "incomplete" || device.kind == "incomplete")
      return {};
    // A host without such a type keeps a half-precision number as an integer.
    if (host.kind == "integer" && device.kind == "real" && host.size == 16 && device.size == 16)
      return {};
    if (host.kind != device.kind ||
        (host.target == TypeSignature::none && host.kind != "record" && host.size != device.size))
      return llvm::formatv("{0} is {1} on the host, but {2} on the device", what, describe(host),
                           describe(device));
    if (device.kind == "pointer") {
      const TypeSignature &target = device_.types.at(device.target);
      if (pointers <= 0 && target.kind == "record" && !target.is_used)
        return {};
      return find_difference(host.target, device.target, "the data of " + what, pointers - 1);
    }
    if (device.kind == "array") {
      if (host.size != device.size && host.size != 0 && device.size != 0 &&
          host_.types.at(host.target).size == device_.types.at(device.target).size)
        return differ("{0} has {1} on the host, but {2} on the device", what, host.size, device.size);
      return find_difference(host.target, device.target, "an element of " + what, pointers);
    }
    if (device.kind != "record" || !compared_.emplace(on_host, on_device).second)
      return {};
    return compare_records(host, device);
  }

private:
  static std::string describe(const TypeSignature &type) {
    return type.name.empty() ? "of " + type.kind + " type" : "of type '" + type.name + "'";
  }

  static std::string differ(const char *format, const std::string &what, std::uint64_t on_host,
                            std::uint64_t on_device) {
    return llvm::formatv(format, what, format_bits(on_host), format_bits(on_device));
  }

  std::string compare_records(const TypeSignature &host, const TypeSignature &device) {
    const std::string name = "'" + device.name + "'";
    for (const TypeSignature::Member &own : device.members) {
      const std::string what = "'" + own.name + "' in " + name;
      if (!own.is_used)
        continue;
      auto other = std::ranges::find(host.members, own.name, &TypeSignature::Member::name);
      if (other == host.members.end() && !device.is_closure)
        other = std::ranges::find_if(host.members, [&](const TypeSignature::Member &member) {
          return member.offset == own.offset &&
                 std::ranges::count(device.members, member.name, &TypeSignature::Member::name) == 0;
        });
      if (other == host.members.end())
        return "only the device has " + what;
      if (std::string inner = find_difference(other->type, own.type, what, 0); !inner.empty())
        return inner;
      if (other->size != own.size)
        return differ("{0} has {1} on the host, but {2} on the device", what, other->size, own.size);
      if (other->offset != own.offset)
        return differ("{0} starts after {1} on the host, but after {2} on the device", what, other->offset,
                      own.offset);
    }
    if (host.size != device.size)
      return differ("{0} has {1} on the host, but {2} on the device", name, host.size, device.size);
    if (host.alignment < device.alignment)
      return differ("{0} is aligned to {1} on the host, but to {2} on the device", name, host.alignment,
                    device.alignment);
    return {};
  }

  const Signatures &host_;
  const Signatures &device_;
  /// Pairs of records. Each is compared, and so reported, once.
  std::set<std::pair<std::int64_t, std::int64_t>> compared_;
};

} // namespace

void compare_signatures(clang::ASTContext &context, const DeviceCode &code, Identities &identities,
                        const Signatures &host) {
  const Signatures device = make_signatures(context, code, identities);
  Comparison comparison(host, device);
  const auto compare = [&](const VariableSignature &on_host, const VariableSignature &on_device,
                           clang::SourceLocation place) {
    // The other names are those of arguments that the device does not use.
    if (on_host.name != on_device.name)
      return;
    const std::string difference =
        comparison.find_difference(on_host.type, on_device.type, "'" + on_host.name + "'", 1);
    if (!difference.empty())
      refuse(context, place,
             "the host and the device disagree on '" + on_host.name + "': " + difference +
                 "; declare it alike for both, whatever the macros of the processor");
  };
  // Clang launches no kernel for a region that only one side has.
  for (clang::OMPExecutableDirective *target : code.regions())
    if (const auto found = host.regions.find(identities.of(*target)); found != host.regions.end())
      for (const auto &[on_host, on_device] : llvm::zip(found->second, device.regions.at(found->first)))
        compare(on_host, on_device, target->getBeginLoc());
  for (const clang::VarDecl *variable : code.variables())
    if (const auto found = host.variables.find(identities.of(*variable)); found != host.variables.end())
      compare(found->second, device.variables.at(found->first), variable->getLocation());
}

} // namespace ferry::front_end
