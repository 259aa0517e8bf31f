// The field of many sources at many probes, summed through a tree. It has vectors, linked nodes and virtual
// calls, and not one map clause: under unified shared memory, kernels use the host's own objects.
//
//   ferry-c++ -O2 field.cpp -o field && ./field

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#pragma omp requires unified_shared_memory

namespace {

struct Source {
  explicit Source(double place) : position(place) {}
  virtual ~Source() = default;
  /// It is 0 from a distance of `reach` on.
  virtual double field_at(double distance) const = 0;

  static constexpr double reach = 0.01;
  double position;
};

struct Cone final : Source {
  using Source::Source;
  double field_at(double distance) const override { return 1 - distance / reach; }
};

struct Dome final : Source {
  using Source::Source;
  double field_at(double distance) const override {
    return std::sqrt(1 - distance * distance / (reach * reach));
  }
};

/// A search tree, ordered by position.
struct Node {
  const Source *source;
  std::unique_ptr<Node> left;
  std::unique_ptr<Node> right;
};

std::unique_ptr<Node> build_tree(const std::unique_ptr<Source> *sorted, std::size_t count) {
  if (count == 0)
    return nullptr;
  const std::size_t middle = count / 2;
  return std::make_unique<Node>(Node{sorted[middle].get(), build_tree(sorted, middle),
                                     build_tree(sorted + middle + 1, count - middle - 1)});
}

double field_of(const Source &source, double place) {
  const double distance = std::fabs(place - source.position);
  return distance < Source::reach ? source.field_at(distance) : 0;
}

double sum_field(const Node *node, double place) {
  if (node == nullptr)
    return 0;
  double sum = field_of(*node->source, place);
  if (place - Source::reach < node->source->position)
    sum += sum_field(node->left.get(), place);
  if (place + Source::reach > node->source->position)
    sum += sum_field(node->right.get(), place);
  return sum;
}

} // namespace

int main() {
  constexpr int source_count = 200;
  constexpr int probe_count = 40000;
  std::vector<std::unique_ptr<Source>> sources;
  for (int i = 0; i < source_count; ++i) {
    const double position = std::pow((i + 0.5) / source_count, 2);
    if (i % 3 == 0)
      sources.push_back(std::make_unique<Dome>(position));
    else
      sources.push_back(std::make_unique<Cone>(position));
  }
  const std::unique_ptr<Node> tree = build_tree(sources.data(), sources.size());

  std::vector<double> field(probe_count);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < probe_count; ++i)
    field[i] = sum_field(tree.get(), double(i) / probe_count);

  int wrong = 0;
  for (int i = 0; i < probe_count; ++i) {
    double expected = 0;
    for (const auto &source : sources)
      expected += field_of(*source, double(i) / probe_count);
    if (!(std::fabs(field[i] - expected) < 1e-6))
      ++wrong;
  }
  std::printf("%d sources at %d probes, strongest field %.2f: %s\n", source_count, probe_count,
              *std::max_element(field.begin(), field.end()), wrong == 0 ? "correct" : "WRONG");
  return wrong == 0 ? 0 : 1;
}
