ptxjit_tablegen(Dialect/PTX/PTXOps.td
  Dialect/PTX/PTXDialect.h.inc -gen-dialect-decls
  Dialect/PTX/PTXDialect.cpp.inc -gen-dialect-defs
  Dialect/PTX/PTXEnums.h.inc -gen-enum-decls
  Dialect/PTX/PTXEnums.cpp.inc -gen-enum-defs
  Dialect/PTX/PTXOps.h.inc -gen-op-decls
  Dialect/PTX/PTXOps.cpp.inc -gen-op-defs)
ptxjit_tablegen(Dialect/PTX/PTXAttrs.td
  Dialect/PTX/PTXAttrEnums.h.inc -gen-enum-decls
  Dialect/PTX/PTXAttrEnums.cpp.inc -gen-enum-defs
  Dialect/PTX/PTXAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect ptx"
  Dialect/PTX/PTXAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect ptx")
ptxjit_tablegen(Dialect/PTX/PTXInterfaces.td
  Dialect/PTX/PTXInterfaces.h.inc -gen-op-interface-decls
  Dialect/PTX/PTXInterfaces.cpp.inc -gen-op-interface-defs)
ptxjit_tablegen(Dialect/PTX/PTXMathOps.td
  Dialect/PTX/PTXMathEnums.h.inc -gen-enum-decls
  Dialect/PTX/PTXMathEnums.cpp.inc -gen-enum-defs
  Dialect/PTX/PTXMathOps.h.inc -gen-op-decls
  Dialect/PTX/PTXMathOps.cpp.inc -gen-op-defs)
ptxjit_tablegen(Dialect/PTX/PTXMatrixOps.td
  Dialect/PTX/PTXMatrixEnums.h.inc -gen-enum-decls
  Dialect/PTX/PTXMatrixEnums.cpp.inc -gen-enum-defs
  Dialect/PTX/PTXMatrixOps.h.inc -gen-op-decls
  Dialect/PTX/PTXMatrixOps.cpp.inc -gen-op-defs)
ptxjit_tablegen(Dialect/PTX/PTXTextureOps.td
  Dialect/PTX/PTXTextureEnums.h.inc -gen-enum-decls
  Dialect/PTX/PTXTextureEnums.cpp.inc -gen-enum-defs
  Dialect/PTX/PTXTextureInterfaces.h.inc -gen-op-interface-decls
  Dialect/PTX/PTXTextureInterfaces.cpp.inc -gen-op-interface-defs
  Dialect/PTX/PTXTextureOps.h.inc -gen-op-decls
  Dialect/PTX/PTXTextureOps.cpp.inc -gen-op-defs)
ptxjit_tablegen(Transforms/Passes.td
  Transforms/Passes.h.inc "-gen-pass-decls -name Transforms")
ptxjit_tablegen(Conversion/Passes.td
  Conversion/Passes.h.inc "-gen-pass-decls -name Conversion")
