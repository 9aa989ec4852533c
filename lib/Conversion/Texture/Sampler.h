//===- Sampler.h - From coordinates to a texture's values -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_TEXTURE_SAMPLER_H
#define PTXJIT_LIB_CONVERSION_TEXTURE_SAMPLER_H

#include "Texels.h"
#include "ptxjit/Dialect/PTX/PTXTextureOps.h"

namespace ptxjit::texture {

/// What the ops that read a texture have in common.
struct Lookup {
  ptx::Geometry geometry;
  Value texture;
  /// The texture itself, unless the op names a sampler.
  Value sampler;
  /// Null unless the geometry is layered.
  Value layer;
  /// One for each axis. `offsets` may be empty.
  Values coordinates;
  Values offsets;
};

/// Builds one lookup. Each way of reading gives one result for each of
/// `channels`.
class Sampler {
public:
  using Channels = llvm::ArrayRef<unsigned>;

  Sampler(IntBuilder &b, const Lookup &lookup);

  /// By integer coordinates, with zeros outside the texture. With the `index`
  /// of a level, the coordinates are clamped, and only a missing level gives
  /// zeros.
  Values fetch(Channels channels, Value index);
  /// By float coordinates and an f32 level of detail, which may be null.
  Values sample(Channels channels, Value detail);
  /// The level of detail for these changes of the coordinates.
  Value getDetail(mlir::ValueRange dx, mlir::ValueRange dy);
  /// One channel of each of the four texels that a linear filter would mix.
  Values gather(unsigned channel);

private:
  /// The two neighbouring texels along one axis.
  struct Pair {
    std::array<Value, 2> index;
    std::array<Value, 2> isBorder;
    /// The weight of the second.
    Value fraction;
  };
  /// The texels round a point: a pair for each of x, y and z.
  struct Footprint {
    Level level;
    std::array<Pair, 3> pairs;
  };

  void projectOntoCube();
  Value hasMode(unsigned axis, abi::AddressMode mode) const;
  Value toPosition(unsigned axis, Value extent);
  Pair locate(unsigned axis, Value extent, Value interpolates);
  Footprint locate(Value level, Value interpolates);
  /// The texels of one slice of a footprint: x varies first.
  llvm::SmallVector<Texel, 4> getSquare(const Footprint &footprint, unsigned z);
  Values readIfPresent(unsigned channel, const Values &otherwise,
                       llvm::function_ref<Values()> read);
  Values sampleNearest(Channels channels, Value level);
  Values sampleFiltered(Channels channels, Value detail);
  void addLevel(Channels channels, llvm::MutableArrayRef<Sum> sums, Value level,
                Value weight, Value isFirst);
  void addLevels(Channels channels, llvm::MutableArrayRef<Sum> sums,
                 Value detail);

  IntBuilder &b;
  Lookup lookup;
  Descriptor texture;
  Descriptor sampler;
  TexelReader reader;
  /// How many channels this kind of lookup finds.
  Value channelCount;
  Value isNormalized;
};

} // namespace ptxjit::texture

#endif // PTXJIT_LIB_CONVERSION_TEXTURE_SAMPLER_H
