// Included inside the namespace of each Highway target and of CUDA.

// Elements 4 b to 4 b + 3 of a set, where b is `first_block` plus the lane.
QUINTET_TEAM void DrawFour(const RandomArgs& args, int set,
                           uint32_t first_block, Floats (&out)[4]) {
  const auto key = static_cast<uint64_t>(args.keys[set]);
  auto key_low = static_cast<uint32_t>(key);
  auto key_high = static_cast<uint32_t>(key >> 32);
  Words words[4] = {CountFrom(first_block), SplatWord(0),
                    SplatWord(static_cast<uint32_t>(args.purpose)),
                    SplatWord(static_cast<uint32_t>(args.purpose >> 32))};
  const Words first_factor = SplatWord(0xD2511F53);
  const Words second_factor = SplatWord(0xCD9E8D57);
  for (int round = 0; round < 10; ++round) {
    const Words first = words[0];
    const Words second = words[2];
    words[0] = MulHigh(second, second_factor) ^ words[1] ^ SplatWord(key_low);
    words[1] = second * second_factor;
    words[2] = MulHigh(first, first_factor) ^ words[3] ^ SplatWord(key_high);
    words[3] = first * first_factor;
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }

  for (int i = 0; i < 4; ++i) {
    out[i] = (TopBits(words[i]) + Splat(0.5f)) * Splat(0x1p-23f);
    if (args.distribution == Distribution::kGumbel) {
      out[i] = Splat(0) - Log(Splat(0) - Log(out[i]));
    }
  }
  if (args.distribution != Distribution::kNormal) return;
  for (int i = 0; i < 4; i += 2) {  // Box and Muller
    const Floats radius = Sqrt(Splat(-2) * Log(out[i]));
    SinCos(out[i + 1] * Splat(6.283185307f), out[i + 1], out[i]);
    out[i] *= radius;
    out[i + 1] *= radius;
  }
}
