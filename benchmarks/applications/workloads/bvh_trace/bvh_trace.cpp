#include <array>

#include "bench.h"

namespace {
struct Vector {
  float x, y, z;
  float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};
Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Vector at(const float *p) { return {p[0], p[1], p[2]}; }

using Triangle = std::array<Vector, 3>;
struct Box {
  Vector low{1e9f, 1e9f, 1e9f}, high{-1e9f, -1e9f, -1e9f};
};
struct Node {
  Box boxes[2];
  int children[2], padding[2];
};

Box bound(const Triangle *begin, const Triangle *end) {
  Box b;
  for (; begin != end; begin++)
    for (Vector v : *begin) {
      b.low = {std::min(b.low.x, v.x), std::min(b.low.y, v.y),
               std::min(b.low.z, v.z)};
      b.high = {std::max(b.high.x, v.x), std::max(b.high.y, v.y),
                std::max(b.high.z, v.z)};
    }
  return b;
}

// Splits at the median of the longest axis. The number of triangles is a power
// of two.
int build(std::vector<Node> &nodes, Triangle *mesh, int begin, int end) {
  if (end - begin == 4)
    return ~begin;
  const Box box = bound(mesh + begin, mesh + end);
  const Vector size = box.high - box.low;
  const int axis = size.x > std::max(size.y, size.z) ? 0
                   : size.y > size.z                 ? 1
                                                     : 2;
  const int middle = (begin + end) / 2, self = nodes.size();
  auto centre = [=](const Triangle &t) {
    return t[0][axis] + t[1][axis] + t[2][axis];
  };
  std::nth_element(mesh + begin, mesh + middle, mesh + end,
                   [&](auto &a, auto &b) { return centre(a) < centre(b); });
  nodes.emplace_back();
  const Node node{
      {bound(mesh + begin, mesh + middle), bound(mesh + middle, mesh + end)},
      {build(nodes, mesh, begin, middle), build(nodes, mesh, middle, end)},
      {}};
  nodes[self] = node;
  return self;
}

float enter(const Box &box, Vector origin, Vector inverse, float limit) {
  float in = 0, out = limit;
  for (int axis = 0; axis < 3; axis++) {
    const float a = (box.low[axis] - origin[axis]) * inverse[axis],
                b = (box.high[axis] - origin[axis]) * inverse[axis];
    in = std::max(in, std::min(a, b));
    out = std::min(out, std::max(a, b));
  }
  return in <= out ? in : INFINITY;
}

float trace(const Node *nodes, const float *triangles, const float *ray) {
  const Vector origin = at(ray), direction = at(ray + 4),
               inverse{1 / direction.x, 1 / direction.y, 1 / direction.z};
  float nearest = ray[3];
  for (int stack[32], depth = 0, node = 0;;) {
    if (node >= 0) {
      const float left = enter(nodes[node].boxes[0], origin, inverse, nearest);
      const float right = enter(nodes[node].boxes[1], origin, inverse, nearest);
      if (std::max(left, right) < INFINITY)
        stack[depth++] = nodes[node].children[left <= right];
      if (std::min(left, right) < INFINITY) {
        node = nodes[node].children[left > right];
        continue;
      }
    } else {
      for (const float *t = triangles + 12 * ~node, *end = t + 48; t != end;
           t += 12) {
        const Vector edge1 = at(t + 4), edge2 = at(t + 8),
                     offset = origin - at(t), p = cross(direction, edge2);
        const float scale = 1 / dot(edge1, p), u = dot(offset, p) * scale;
        if (!(u >= 0 && u <= 1))
          continue;
        const Vector q = cross(offset, edge1);
        const float v = dot(direction, q) * scale,
                    distance = dot(edge2, q) * scale;
        if (v >= 0 && u + v <= 1 && distance > 0 && distance < nearest)
          nearest = distance;
      }
    }
    if (depth == 0)
      return nearest;
    node = stack[--depth];
  }
}
} // namespace

WORKLOAD(bvh_trace) {
  const int side = 128, image = 192, n = 2 * image * image;
  auto ground = [](float x, float z) {
    return Vector{x,
                  6 * std::sin(0.11f * x) * std::cos(0.13f * z) +
                      1.5f * std::sin(0.5f * x + 0.4f * z),
                  z};
  };
  std::vector<Triangle> mesh;
  for (int z = 0; z < side; z++)
    for (int x = 0; x < side; x++) {
      mesh.push_back({ground(x, z), ground(x + 1, z), ground(x, z + 1)});
      mesh.push_back(
          {ground(x + 1, z + 1), ground(x, z + 1), ground(x + 1, z)});
    }
  std::vector<Node> tree;
  build(tree, mesh.data(), 0, mesh.size());
  const int *words = reinterpret_cast<const int *>(tree.data());
  auto nodes =
      w.input<int>(16 * tree.size(), [=](size_t i) { return words[i]; });
  auto triangles = w.input<float>(12 * mesh.size(), [&](size_t i) {
    const Triangle &t = mesh[i / 12];
    return i % 4 == 3 ? 0 : (i / 4 % 3 ? t[i / 4 % 3] - t[0] : t[0])[i % 4];
  });

  // A camera's rays, and then as many that leave the ground in random
  // directions.
  std::vector<float> list;
  for (int i = 0; i < n; i++) {
    const float u = (i % image + 0.5f) / image,
                v = (i / image % image + 0.5f) / image;
    Vector from{64.3f, 45, -10}, along{u - 0.5f, -0.3f - 0.8f * v, 0.8f};
    if (i >= n / 2) {
      from = ground(side * u, side * v) - Vector{0, -0.3f, 0};
      along = {uniform(1, -1, 1)(i), uniform(2, -0.3f, 0.7f)(i),
               uniform(3, -1, 1)(i)};
    }
    list.insert(list.end(),
                {from.x, from.y, from.z, 1000, along.x, along.y, along.z, 0});
  }
  auto rays = w.input<float>(list.size(), copy_of(list));
  // A ray that grazes an edge may fall on either side.
  auto distances = w.output<float>("distances", n, {1e-4, 1e-4, 2e-4});
  w.device = [=](Device &d) {
    d.launch("bvh_trace", {ceil_div(n, 128), 128}, nodes, triangles, rays,
             distances, n);
  };
  w.native = [=] {
#pragma omp parallel for schedule(dynamic, 256)
    for (int i = 0; i < n; i++)
      distances[i] = trace(static_cast<Node *>(nodes.buffer->host), triangles,
                           rays + 8 * i);
  };
}
