//===- Graph.cpp - Building and inspecting graphs -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/Graph.h"

#include "HostCallScope.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Threads/Dispatcher.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace ptxjit::runtime {

static Error invalid(const char *message) {
  return {ErrorCode::InvalidValue, message};
}

UserObject::~UserObject() {
  Operation operation;
  operation.work = [destroy = std::move(destroy)] {
    HostCallScope scope;
    destroy();
  };
  host.getDispatcher().submit(
      std::make_shared<Queue>(/*contextId=*/0, /*legacy=*/nullptr),
      std::move(operation));
}

Error Graph::checkNoMemoryNodes(const char *action) const {
  if (hasMemoryNodes)
    return makeError(ErrorCode::NotSupported,
                     "a graph with memory nodes cannot {0}", action);
  return Error::success();
}

/// Addresses and conditions are in the arguments of its kernels, so a second
/// copy would share them.
Error Graph::checkMayRepeat(const char *action) const {
  if (hasConditionalNodes || !conditions.empty())
    return makeError(ErrorCode::NotSupported,
                     "a graph with conditions cannot {0}", action);
  return checkNoMemoryNodes(action);
}

void Graph::copyInnerGraphs(Work &work) {
  for (std::shared_ptr<Graph> &inner : getInnerGraphs(work))
    inner = inner->copy(/*asChild=*/true);
}

/// Makes `work` fit to be that of a node.
Error Graph::takeOver(Work &work) {
  copyInnerGraphs(work);
  const auto *child = std::get_if<ChildWork>(&work);
  if (!child || (child->moved && !child->graph->hasConditionalNodes))
    return Error::success();
  return child->graph->checkMayRepeat("be a child");
}

const Graph::Nodes &Graph::compact() const {
  if (std::erase(nodes, nullptr))
    for (auto [index, node] : llvm::enumerate(nodes))
      node->index = index;
  return nodes;
}

bool Graph::has(const GraphNode &node) const {
  return node.getGraph().get() == this && node.index < nodes.size() &&
         nodes[node.index].get() == &node;
}

bool Graph::isWithin(const Graph *other) const {
  std::shared_ptr<const Graph> outer = parent.lock();
  return this == other || (outer && outer->isWithin(other));
}

bool Graph::contains(const GraphNode &node) const {
  std::scoped_lock lock(mutex);
  return has(node);
}

Graph::Node Graph::append(Work work, const Nodes &dependencies) {
  static std::atomic<uint64_t> lastId = 0;
  const auto *child = std::get_if<ChildWork>(&work);
  hasMemoryNodes |= child ? child->graph->hasMemoryNodes
                          : isAnyOf<AllocateWork, FreeWork>(work);
  hasConditionalNodes |= std::holds_alternative<ConditionalWork>(work);
  for (const std::shared_ptr<Graph> &inner : getInnerGraphs(work))
    inner->parent = weak_from_this();
  Node node(new GraphNode(std::move(work)));
  node->graph = weak_from_this();
  node->id = ++lastId;
  node->index = nodes.size();
  for (const Node &dependency : dependencies) {
    node->dependencies.push_back(dependency.get());
    dependency->dependents.push_back(node.get());
  }
  return nodes.emplace_back(std::move(node));
}

Error Graph::checkDependencies(const Nodes &dependencies) const {
  llvm::SmallPtrSet<GraphNode *, 4> seen;
  for (const Node &dependency : dependencies)
    if (!has(*dependency) || !seen.insert(dependency.get()).second)
      return invalid("dependencies must be distinct nodes of the graph");
  return Error::success();
}

Error Graph::noteFree(const void *base) {
  using enum GraphMemory::Freer;
  if (freed.contains(base))
    return invalid("the graph frees that memory already");
  if (std::shared_ptr<GraphMemory> memory = GraphMemory::find(base)) {
    GraphMemory::Freer freer = allocated.contains(base) ? Owner : Other;
    if (memory->freer != None && memory->freer != freer)
      return invalid("memory is freed either in its own graph or in others");
    memory->freer = freer;
  }
  freed.insert(base);
  return Error::success();
}

Result<Graph::Node> Graph::add(Work work, const Nodes &dependencies) {
  if (Error error = takeOver(work))
    return error;
  std::scoped_lock lock(mutex);
  if (Error error = checkDependencies(dependencies))
    return error;
  if (const auto *conditional = std::get_if<ConditionalWork>(&work);
      conditional && (!isWithin(conditional->condition->graph) ||
                      conditional->condition->isTaken.exchange(true)))
    return invalid("the condition is that of another node or graph");
  const auto *release = std::get_if<FreeWork>(&work);
  if (release)
    if (Error error = noteFree(release->base))
      return error;
  bool freesOwn = release && allocated.contains(release->base);
  Node node = append(std::move(work), dependencies);
  if (freesOwn)
    reusable.insert(node.get());
  return node;
}

/// Takes memory of at least `bytes` that one of `before` or their nearer
/// ancestors frees.
std::shared_ptr<GraphMemory>
Graph::takeFreed(const Device &device, size_t bytes, const Nodes &before) {
  // A search of all ancestors would make building a graph quadratic.
  constexpr size_t kMaxVisited = 256;
  llvm::SmallSetVector<const GraphNode *, 16> found;
  for (const Node &node : before)
    found.insert(node.get());
  for (size_t next = 0;
       next < std::min(found.size(), kMaxVisited) && !reusable.empty();
       ++next) {
    const GraphNode *node = found[next];
    found.insert_range(node->dependencies);
    if (!reusable.contains(node))
      continue;
    const void *base = std::get<FreeWork>(node->work).base;
    if (std::shared_ptr<GraphMemory> memory = allocated[base];
        &memory->getDevice() == &device && memory->getBytes() >= bytes) {
      reusable.erase(node);
      freed.erase(base);
      memory->freer = GraphMemory::Freer::None;
      return memory;
    }
  }
  return nullptr;
}

Result<Graph::Node> Graph::addAllocation(Device &device, size_t bytes,
                                         const Nodes &dependencies) {
  if (hasParent)
    return Error{ErrorCode::NotSupported, "a child graph cannot allocate"};
  std::scoped_lock lock(mutex);
  if (Error error = checkDependencies(dependencies))
    return error;
  Result<std::shared_ptr<GraphMemory>> addresses =
      device.getHost().getMemory().allowsEarlyReuse()
          ? takeFreed(device, bytes, dependencies)
          : nullptr;
  if (!*addresses)
    addresses = GraphMemory::create(device, bytes);
  if (!addresses)
    return addresses.takeError();
  allocated[(*addresses)->getBase()] = *addresses;
  return append(AllocateWork{*addresses, bytes}, dependencies);
}

void Graph::addCondition(std::shared_ptr<Condition> condition) {
  std::scoped_lock lock(mutex);
  condition->graph = this;
  conditions.push_back(std::move(condition));
}

void Graph::retain(std::shared_ptr<UserObject> object, uint64_t count) {
  std::scoped_lock lock(mutex);
  objects[std::move(object)] += count;
}

Error Graph::release(const std::shared_ptr<UserObject> &object,
                     uint64_t count) {
  std::scoped_lock lock(mutex);
  auto found = objects.find(object);
  if (found == objects.end() || found->second < count)
    return invalid("the graph does not have that many references");
  found->second -= count;
  if (found->second == 0)
    objects.erase(found);
  return Error::success();
}

Error Graph::remove(const GraphNode &node) {
  std::scoped_lock lock(mutex);
  if (!has(node))
    return invalid("the node is not in the graph");
  if (Error error = checkNoMemoryNodes("lose a node"))
    return error;
  Node removed = std::move(nodes[node.index]);
  for (GraphNode *dependency : std::exchange(removed->dependencies, {}))
    llvm::erase(dependency->dependents, &node);
  for (GraphNode *dependent : std::exchange(removed->dependents, {})) {
    llvm::erase(dependent->dependencies, &node);
    dependent->kinds.erase(&node);
  }
  return Error::success();
}

static EdgeKind findKind(const std::map<const GraphNode *, EdgeKind> &kinds,
                         const GraphNode *from) {
  auto found = kinds.find(from);
  return found == kinds.end() ? EdgeKind() : found->second;
}

Error Graph::addEdge(const Edge &edge) {
  std::scoped_lock lock(mutex);
  if (!has(*edge.from) || !has(*edge.to) || edge.from == edge.to ||
      llvm::is_contained(edge.to->dependencies, edge.from.get()))
    return invalid("an edge must be new, and join two nodes of the graph");
  edge.to->dependencies.push_back(edge.from.get());
  edge.from->dependents.push_back(edge.to.get());
  if (edge.kind != EdgeKind())
    edge.to->kinds[edge.from.get()] = edge.kind;
  return Error::success();
}

Error Graph::removeEdge(const Edge &edge) {
  std::scoped_lock lock(mutex);
  if (Error error = checkNoMemoryNodes("lose an edge"))
    return error;
  if (!has(*edge.to) || !std::erase(edge.to->dependencies, edge.from.get()))
    return invalid("the edge is not in the graph");
  llvm::erase(edge.from->dependents, edge.to.get());
  edge.to->kinds.erase(edge.from.get());
  return Error::success();
}

void Graph::setKind(const Edge &edge) {
  std::scoped_lock lock(mutex);
  edge.to->kinds[edge.from.get()] = edge.kind;
}

EdgeKind Graph::getKind(const GraphNode &from, const GraphNode &to) const {
  std::scoped_lock lock(mutex);
  return findKind(to.kinds, &from);
}

Graph::Nodes Graph::getNodes() const {
  std::scoped_lock lock(mutex);
  return compact();
}

Graph::Nodes Graph::getRoots() const {
  std::scoped_lock lock(mutex);
  Nodes roots;
  llvm::copy_if(compact(), std::back_inserter(roots),
                [](const Node &node) { return node->dependencies.empty(); });
  return roots;
}

static Graph::Nodes share(llvm::ArrayRef<GraphNode *> nodes) {
  Graph::Nodes shared;
  for (GraphNode *node : nodes)
    shared.push_back(node->shared_from_this());
  return shared;
}

Graph::Nodes Graph::getDependents(const GraphNode &node) const {
  std::scoped_lock lock(mutex);
  return share(node.dependents);
}

Graph::Nodes Graph::getDependencies(const GraphNode &node) const {
  std::scoped_lock lock(mutex);
  return share(node.dependencies);
}

std::vector<Graph::Edge> Graph::getEdges() const {
  std::scoped_lock lock(mutex);
  std::vector<Edge> edges;
  for (const Node &node : compact())
    for (GraphNode *dependency : node->dependencies)
      edges.push_back({dependency->shared_from_this(), node,
                       findKind(node->kinds, dependency)});
  return edges;
}

Work Graph::getWork(const GraphNode &node) const {
  std::scoped_lock lock(mutex);
  return node.work;
}

Error Graph::setWork(GraphNode &node, Work work) {
  if (auto *child = std::get_if<ChildWork>(&work))
    child->moved = false;
  if (Error error = takeOver(work))
    return error;
  std::scoped_lock lock(mutex);
  if (node.work.index() != work.index())
    return invalid("the node is of another kind");
  if (Error error = keepAttributes(work, node.work))
    return error;
  node.work = std::move(work);
  return Error::success();
}

Error Graph::setAttributes(GraphNode &node, const Work &source) {
  std::scoped_lock lock(mutex);
  Work work = node.work;
  if (!findHints(work))
    return invalid("only a kernel node has attributes");
  if (Error error = keepAttributes(work, source))
    return error;
  node.work = std::move(work);
  return Error::success();
}

std::shared_ptr<Graph> Graph::copy(bool asChild) const {
  auto result = std::make_shared<Graph>();
  result->hasParent = asChild;
  std::scoped_lock lock(mutex);
  result->objects = objects;
  result->conditions = conditions;
  for (const Node &node : compact()) {
    Work work = node->work;
    copyInnerGraphs(work);
    result->clones[node->id] = result->append(std::move(work));
  }
  auto findTwin = [&](const GraphNode *node) {
    return result->nodes[node->index].get();
  };
  for (auto [node, twin] : llvm::zip(nodes, result->nodes)) {
    llvm::append_range(twin->dependencies,
                       llvm::map_range(node->dependencies, findTwin));
    llvm::append_range(twin->dependents,
                       llvm::map_range(node->dependents, findTwin));
    for (auto [dependency, kind] : node->kinds)
      twin->kinds[findTwin(dependency)] = kind;
  }
  return result;
}

Result<std::shared_ptr<Graph>> Graph::clone() const {
  std::shared_ptr<Graph> result = copy();
  if (Error error = result->checkMayRepeat("be cloned"))
    return error;
  return result;
}

Graph::Node Graph::findCloneOf(const GraphNode &original) const {
  std::scoped_lock lock(mutex);
  auto found = clones.find(original.id);
  Node node = found == clones.end() ? nullptr : found->second.lock();
  return node && has(*node) ? node : nullptr;
}

std::string Graph::toDot(bool withShapes) const {
  static constexpr const char *kKinds[std::variant_size_v<Work>] = {
      "kernel", "copy",     "fill", "host",   "graph",  "empty",      "wait",
      "record", "allocate", "free", "kernel", "values", "conditional"};
  std::scoped_lock lock(mutex);
  std::string text = "digraph {\n";
  for (const Node &node : compact()) {
    const auto *launch = std::get_if<KernelWork>(&node->work);
    std::string label = launch ? getDisplayName(launch->kernel->getInfo().name)
                               : kKinds[node->work.index()];
    if (launch && withShapes)
      label +=
          llvm::formatv("\\ngrid {0}, block {1}", toString(launch->config.grid),
                        toString(launch->config.block));
    text += llvm::formatv("  {0} [label=\"{1}\"];\n", node->index, label);
    for (const GraphNode *dependency : node->dependencies)
      text += llvm::formatv("  {0} -> {1};\n", dependency->index, node->index);
  }
  return text + "}\n";
}

} // namespace ptxjit::runtime
