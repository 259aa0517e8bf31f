// What a map says about the components of its variable.
#pragma once

#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

/// From a variable to one of its components, by their places in the types.
using Path = llvm::SmallVector<std::int64_t>;

inline bool leads_to(const Path &start, const Path &path) {
  return start.size() < path.size() &&
         std::ranges::equal(start, llvm::ArrayRef(path).take_front(start.size()));
}

struct Members {
  explicit Members(omp::MapInfoOp parent) {
    const auto maps = llvm::map_to_vector(
        parent.getMembers(), [](Value member) { return member.getDefiningOp<omp::MapInfoOp>(); });
    llvm::SmallVector<Path> all;
    for (const auto places : parent.getMembersIndexAttr().getAsRange<mlir::ArrayAttr>())
      all.push_back(llvm::map_to_vector(places.getAsRange<mlir::IntegerAttr>(),
                                        std::mem_fn(&mlir::IntegerAttr::getInt)));
    for (auto [map, path] : llvm::zip_equal(maps, all)) {
      // Flang gives a descriptor on the way the name of the component that it leads to.
      const bool is_on_the_way = llvm::any_of(llvm::zip_equal(maps, all), [&](auto other) {
        return leads_to(path, std::get<1>(other)) &&
               std::get<0>(other)->getAttr("name") == map->getAttr("name");
      });
      (is_on_the_way ? intermediate : named).push_back(map);
      if (!is_on_the_way)
        paths.push_back(path);
    }
  }

  llvm::SmallVector<omp::MapInfoOp> named;
  llvm::SmallVector<Path> paths;
  /// The descriptors that flang has added, since they lead to the named components.
  llvm::SmallVector<omp::MapInfoOp> intermediate;
};

} // namespace ferry::fortran
