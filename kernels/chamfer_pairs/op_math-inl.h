// Included inside the namespace of each Highway target and of CUDA.

// Sets `least` to the squared distance from each point of the group to the
// nearest of a set. Also calls see(index, distances) for each point of that
// set, with each lane's least distance to it over the group's vectors.
template <class Group, class See>
QUINTET_TEAM void FindLeast(const Group& group, const PointSets& others,
                            int64_t set, Floats (&least)[kGroupVectors],
                            See see) {
  for (Floats& value : least) value = Splat(INFINITY);
  const float* other = others.points + others.offsets[set] * group.width();
  const int64_t count = others.Size(static_cast<int>(set));
  for (int64_t index = 0; index < count; ++index, other += group.width()) {
    Floats to_group;
#pragma unroll
    for (int v = 0; v < kGroupVectors; ++v) {
      const Floats distance = group.SquaredDistance(v, other);
      least[v] = Min(distance, least[v]);
      to_group = v == 0 ? distance : Min(distance, to_group);
    }
    see(index, to_group);
  }
}
