//===- ParseReferences.cpp - Texture, sampler and surface references ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace ptxjit;
using abi::AddressMode;
using abi::TextureDescriptor;

ParseResult Parser::parseAddressMode(ast::Variable &variable,
                                     AddressMode &mode) {
  if (at("clamp_ogl")) {
    markUnsupported(variable, token.text, quote(token.text));
    consume();
    return success();
  }
  auto named = StringSwitch<std::optional<AddressMode>>(token.text)
                   .Case("wrap", AddressMode::Wrap)
                   .Case("mirror", AddressMode::Mirror)
                   .Case("clamp_to_edge", AddressMode::Clamp)
                   .Case("clamp_to_border", AddressMode::Border)
                   .Default(std::nullopt);
  if (!named)
    return expected("an address mode such as 'wrap'");
  mode = *named;
  consume();
  return success();
}

/// `name = value`.
ParseResult Parser::parseReferenceField(ast::Variable &variable,
                                        TextureDescriptor &descriptor) {
  StringRef name;
  if (parseName(name) || expect("="))
    return failure();
  if (is_contained<StringRef>({"addr_mode_0", "addr_mode_1", "addr_mode_2"},
                              name))
    return parseAddressMode(variable,
                            descriptor.addressModes[name.back() - '0']);
  if (name == "filter_mode") {
    descriptor.filtersTexels = consumeIf("linear");
    return descriptor.filtersTexels || consumeIf("nearest")
               ? success()
               : expected("'nearest' or 'linear'");
  }
  uint32_t number = 0;
  if (parseCount(number))
    return failure();
  if (name == "normalized_coords")
    descriptor.normalizedCoordinates = number != 0;
  else if (name == "force_unnormalized_coords")
    descriptor.forcesUnnormalized = number != 0;
  // The rest describe memory, so they get their values when that is bound.
  else if (!is_contained<StringRef>({"width", "height", "depth",
                                     "channel_data_type", "channel_order",
                                     "array_size", "num_mipmap_levels",
                                     "num_samples", "memory_layout"},
                                    name))
    return error(name, "a reference has no field " + quote(name));
  return success();
}

/// What follows a reference's name. Its value is a descriptor with nothing
/// bound.
ParseResult Parser::parseReference(ast::Variable variable) {
  if (variable.space != ast::Space::Global || at("[") || at("<"))
    return error(variable.text,
                 "a reference must be a single .global variable");
  TextureDescriptor descriptor;
  descriptor.kind = *variable.referenceKind;
  auto parseField = [&] { return parseReferenceField(variable, descriptor); };
  if (consumeIf("=") &&
      (expect("{") || (!at("}") && parseList(parseField)) || expect("}")))
    return failure();
  const auto *bytes = reinterpret_cast<const uint8_t *>(&descriptor);
  variable.size = sizeof(descriptor);
  variable.data = {{0, {bytes, bytes + sizeof(descriptor)}}};
  ast::Variable *declared = nullptr;
  return declareVariable(std::move(variable), declared);
}
