//===- Graph.h - Work that is described once and run often ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_STREAMS_GRAPH_H
#define PTXJIT_RUNTIME_STREAMS_GRAPH_H

#include "ptxjit/Runtime/Streams/Work.h"

#include <unordered_map>
#include <unordered_set>

namespace ptxjit::runtime {

class ExecutableGraph;

/// Something of the program's that graphs keep alive.
class PTXJIT_API UserObject {
public:
  /// `destroy` runs as a host function, once this has gone. So it never runs
  /// under a lock of the thread that lets go.
  UserObject(Host &host, std::function<void()> destroy)
      : host(host), destroy(std::move(destroy)) {}
  UserObject(const UserObject &) = delete;
  ~UserObject();

private:
  Host &host;
  std::function<void()> destroy;
};

/// With the number of references to each.
using UserObjects = std::map<std::shared_ptr<UserObject>, uint64_t>;

/// How early the target of an edge may start. It is only kept: here a node
/// starts when its dependencies have ended, which every kind allows.
struct EdgeKind {
  /// What the source must have reached. The numbers are CUDA's.
  enum class Port : uint8_t { End = 0, Trigger = 1, Start = 2 };

  bool operator==(const EdgeKind &) const = default;

  Port port = Port::End;
  /// Whether the target itself waits for the source's results.
  bool isProgrammatic = false;
};

/// Only its graph can read or change what it does.
class GraphNode : public std::enable_shared_from_this<GraphNode> {
public:
  /// Null once the graph has gone.
  std::shared_ptr<Graph> getGraph() const { return graph.lock(); }

private:
  friend class ExecutableGraph;
  friend class Graph;

  explicit GraphNode(Work work) : work(std::move(work)) {}

  std::weak_ptr<Graph> graph;
  Work work;
  std::vector<GraphNode *> dependencies;
  std::vector<GraphNode *> dependents;
  /// By dependency. An ordinary edge needs no entry.
  std::map<const GraphNode *, EdgeKind> kinds;
  /// No two nodes ever have the same.
  uint64_t id = 0;
  /// Among the graph's nodes.
  size_t index = 0;
};

/// As in CUDA, one with memory nodes or conditions has no clone, and one
/// executable graph at a time. With memory nodes, it also loses no node or
/// edge. Thread-safe.
class PTXJIT_API Graph : public std::enable_shared_from_this<Graph> {
public:
  using Node = std::shared_ptr<GraphNode>;
  using Nodes = std::vector<Node>;
  struct Edge {
    Node from;
    Node to;
    EdgeKind kind = {};
  };

  /// Inner graphs are copied, here and in `setWork`.
  Result<Node> add(Work work, const Nodes &dependencies);
  /// It takes the addresses of memory that is freed before it, if some fit.
  Result<Node> addAllocation(Device &device, size_t bytes,
                             const Nodes &dependencies);
  /// A node of this graph, or of one within it, must come to use it.
  void addCondition(std::shared_ptr<Condition> condition);
  /// Its clones, its executable graphs and their launches keep them too.
  void retain(std::shared_ptr<UserObject> object, uint64_t count);
  Error release(const std::shared_ptr<UserObject> &object, uint64_t count);
  Error remove(const GraphNode &node);
  Error addEdge(const Edge &edge);
  Error removeEdge(const Edge &edge);
  /// For an edge that is in the graph.
  void setKind(const Edge &edge);
  EdgeKind getKind(const GraphNode &from, const GraphNode &to) const;

  /// In the order in which they were added.
  Nodes getNodes() const;
  Nodes getRoots() const;
  std::vector<Edge> getEdges() const;
  Nodes getDependencies(const GraphNode &node) const;
  Nodes getDependents(const GraphNode &node) const;
  bool contains(const GraphNode &node) const;

  Work getWork(const GraphNode &node) const;
  /// The kind of work cannot change. A kernel's attributes stay.
  Error setWork(GraphNode &node, Work work);
  /// For a kernel node: takes the attributes of `source`, and nothing else.
  Error setAttributes(GraphNode &node, const Work &source);

  Result<std::shared_ptr<Graph>> clone() const;
  /// Null unless this is a clone of the graph of `original`.
  Node findCloneOf(const GraphNode &original) const;

  /// Whether a node of another graph holds it. Then it ends with that graph,
  /// runs only as part of it, and gets no more allocations.
  bool isChild() const { return hasParent; }

  /// In Graphviz's language. `withShapes` adds the grid and block of a kernel.
  std::string toDot(bool withShapes) const;

private:
  friend class ExecutableGraph;

  bool has(const GraphNode &node) const;
  bool isWithin(const Graph *other) const;
  const Nodes &compact() const;
  Error checkDependencies(const Nodes &dependencies) const;
  Node append(Work work, const Nodes &dependencies = {});
  Error noteFree(const void *base);
  std::shared_ptr<GraphMemory> takeFreed(const Device &device, size_t bytes,
                                         const Nodes &before);
  Error checkNoMemoryNodes(const char *action) const;
  Error checkMayRepeat(const char *action) const;
  std::shared_ptr<Graph> copy(bool asChild = false) const;
  static void copyInnerGraphs(Work &work);
  static Error takeOver(Work &work);

  mutable std::mutex mutex;
  /// Null for those that have been removed since `compact`.
  mutable Nodes nodes;
  /// By the id of the nodes that they are clones of.
  std::unordered_map<uint64_t, std::weak_ptr<GraphNode>> clones;

  UserObjects objects;
  std::vector<std::shared_ptr<Condition>> conditions;

  std::weak_ptr<const Graph> parent;
  bool hasParent = false;
  bool hasConditionalNodes = false;
  /// Its own, or those of a child.
  bool hasMemoryNodes = false;
  /// By address: what its nodes allocate, and what they free after that.
  std::unordered_map<const void *, std::shared_ptr<GraphMemory>> allocated;
  std::unordered_set<const void *> freed;
  /// The free nodes whose addresses no later node has taken.
  std::unordered_set<const GraphNode *> reusable;
  mutable std::weak_ptr<ExecutableGraph> instance;
};

/// A copy of a graph, put in an order in which one stream can run it. CUDA does
/// not promise that branches overlap, and each kernel uses all workers anyway.
/// Thread-safe.
class PTXJIT_API ExecutableGraph {
public:
  /// Why a graph cannot stand in for the original. The numbers are CUDA's.
  enum class Change : uint8_t {
    None = 0,
    Topology = 2,
    NodeKind = 3,
    Parameters = 5,
    Unsupported = 6,
    Attributes = 8
  };
  struct Mismatch {
    Change change = Change::None;
    Graph::Node node = nullptr;
    /// One of the node's dependencies, if that is what differs.
    Graph::Node dependency = nullptr;
  };

  /// Why a graph cannot be made executable. The numbers are CUDA's.
  enum class Defect : uint8_t {
    None = 0,
    Other = 1,
    Structure = 2,
    NodeKind = 3,
    UnusedCondition = 5
  };

  /// With `freesOnLaunch`, a launch may allocate memory that the last one left
  /// allocated.
  static Result<std::shared_ptr<ExecutableGraph>> create(Context &context,
                                                         const Graph &graph,
                                                         bool freesOnLaunch,
                                                         Defect &defect);

  /// It starts after the last launch, whichever stream has that.
  Error launch(Stream &stream);

  /// These take a node of the original graph, and affect later launches.
  Error setWork(const GraphNode &node, Work work);
  Result<bool> isEnabled(const GraphNode &node);
  Error setEnabled(const GraphNode &node, bool enabled);

  /// Takes the work of a graph of the same shape, or changes nothing.
  Mismatch update(const Graph &graph);

private:
  struct Step {
    Work work;
    std::vector<size_t> dependencies;
    bool enabled = true;
    std::vector<std::shared_ptr<ExecutableGraph>> inner = {};
    /// For each end of a copy in plain device memory, what it belongs to.
    std::array<std::optional<const Context *>, 2> owners = {};
  };
  using Conditions = std::vector<std::shared_ptr<Condition>>;
  /// What an update has found to assign.
  struct Assignments {
    std::vector<std::pair<Step *, const Work *>> steps;
    std::vector<std::pair<ExecutableGraph *, const Graph *>> graphs;
  };

  ExecutableGraph(Context &context, bool freesOnLaunch)
      : memory(context.getHost().getMemory()), freesOnLaunch(freesOnLaunch),
        finished(context) {}

  Error sort();
  Error checkMemory(std::unordered_set<const void *> &own) const;
  Error submit(Stream &stream, Completion completion) const;
  Error checkBody() const;
  Error checkBodyMemory() const;
  void listConditions(Conditions &conditions) const;
  static Error initialize(Stream &stream, const Conditions &conditions);
  std::shared_ptr<ExecutableGraph> copy() const;
  static Error submitConditional(Stream &stream, const Step &step,
                                 Completion completion);
  Step *findStep(const GraphNode &node);
  Step *findSwitchableStep(const GraphNode &node);
  Change compare(const Step &step, const Work &work) const;
  Mismatch pair(const Graph &graph, Assignments &assignments);
  void assign(Step &step, Work work) const;

  const Memory &memory;
  bool freesOnLaunch;
  std::mutex mutex;
  /// In the order of the graph's nodes.
  std::vector<Step> steps;
  std::unordered_map<uint64_t, size_t> indexOfNode;
  std::vector<size_t> order;
  UserObjects objects;
  bool hasConditionalNodes = false;
  Event finished;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_STREAMS_GRAPH_H
