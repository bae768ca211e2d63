#include "rewrites/canonical/Guards.h"
#include "tests/support/RuleChecks.h"

#include <fstream>

namespace tlsp::test {
namespace {

using canonical::allGuards;
using canonical::Guard;

const RuleUnderTest rule{"canonicalize"};

/// A program on which MLIR's canonicalizer runs into the fault that a guard is for.
struct Case {
  std::string guard, arguments, resultType, body;
  /// Replacing one with the other gives a program on which the step is sound.
  std::string from = "", to = "";
  /// The title of a sound step that is offered in place of the refusal.
  std::string instead = "";

  std::string program() const { return function(arguments, body, resultType); }
};

// clang-format off
const Case kCases[] = {
  {"misfit", "%a: tensor<1xf32>", "tensor<?xf32>",
   "%r = ‸tosa.reverse %a {axis = 0 : i32} : (tensor<1xf32>) -> tensor<?xf32>",
   "?", "1"},
  {"merged-overflow-flags", "%a: i8", "i8", R"(
%c = arith.constant 3 : i8
%d = arith.constant 2 : i8
%less = arith.subi %a, %c overflow<nuw> : i8
%r = ‸arith.addi %less, %d overflow<nuw> : i8)",
   "constant 2", "constant 5"},
  {"truncation-flags", "%a: i16", "i8", R"(
%c8 = arith.constant 8 : i16
%high = arith.shrsi %a, %c8 : i16
%r = ‸arith.trunci %high overflow<nsw> : i16 to i8)",
   "nsw", "nuw"},
  {"index-round-trip", "%a: index", "index", R"(
%narrow = arith.index_castui %a : index to i32
%r = ‸arith.index_castui %narrow : i32 to index)",
   "i32", "i64"},
  {"double-rounding", "%a: i64", "f32", R"(
%wide = arith.sitofp %a : i64 to f64
%r = ‸arith.truncf %wide : f64 to f32)",
   "i64", "i32"},
  {"trivial-comparison", "%a: i8", "i1", R"(
%real = arith.sitofp %a : i8 to f32
%two = arith.constant 2.0 : f32
%r = ‸arith.cmpf true, %real, %two : f32)",
   "true", "olt"},
  {"atan2-of-zeros", "", "f32", R"(
%y = arith.constant 0.0 : f32
%x = arith.constant -0.0 : f32
%r = ‸math.atan2 %y, %x : f32)",
   "-0.0", "1.0"},
  {"ordered-difference", "%a: index, %b: index", "i1", R"(
%zero = index.constant 0
%gap = index.sub %a, %b
%r = ‸index.cmp ult(%gap, %zero))",
   "ult(", "eq("},
  {"ceildiv-of-minimum", "", "index", R"(
%least = index.constant -9223372036854775808
%two = index.constant 2
%r = ‸index.ceildivs %least, %two)",
   "-9223372036854775808", "-7"},
  {"complex-identity", "%a: complex<f32>, %b: complex<f32>", "complex<f32>", R"(
%sum = complex.add %a, %b fastmath<nnan> : complex<f32>
%r = ‸complex.sub %sum, %b fastmath<nnan> : complex<f32>)",
   "nnan", "fast"},
  {"quantization-round-trip", "%a: f32", "f32", R"(
%coarse = quant.qcast %a : f32 to !quant.uniform<i8:f32, 2.0>
%r = ‸quant.dcast %coarse : !quant.uniform<i8:f32, 2.0> to f32)"},
  {"index-expression", "%out: memref<9xindex>", "", R"(
affine.for %i = 1 to 9 {
  %up = ‸affine.apply affine_map<(i) -> ((i mod 4) ceildiv 4)>(%i)
  affine.store %up, %out[%i] : memref<9xindex>
})",
   "1 to 9", "1 to 4"},
  {"invented-bound", "%a: index", "index", R"mlir(
%digits:3 = affine.delinearize_index %a into (1, 2) : index, index, index
%r = ‸affine.linearize_index [%digits#0, %digits#1] by (1, 1) : index)mlir",
   "by (1, 1)", "by (1)"},
  {"trip-count", "%a: i8", "i8", R"(
%c0 = arith.constant 0 : i8
%end = arith.constant 100 : i8
%step = arith.constant 150 : i8
%r = ‸scf.for unsigned %i = %c0 to %end step %step iter_args(%sum = %a) -> (i8) : i8 {
  %next = arith.addi %sum, %end : i8
  scf.yield %next : i8
})",
   "150", "110"},
  {"carried-shape", "%a: tensor<4xi32>, %other: tensor<?xi32>, %n: index", "tensor<?xi32>", R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%any = tensor.cast %a : tensor<4xi32> to tensor<?xi32>
%r = ‸scf.for %i = %c0 to %n step %c1 iter_args(%t = %any) -> (tensor<?xi32>) {
  %first = tensor.extract %t[%c0] : tensor<?xi32>
  %next = tensor.insert %first into %other[%i] : tensor<?xi32>
  scf.yield %next : tensor<?xi32>
})",
   "into %other", "into %t"},
  {"insertion-order", "%a: tensor<1xi32>, %b: tensor<2xi32>, %c: tensor<2xi32>", "tensor<2xi32>", R"(
%both:2 = ‸scf.forall (%i) in (1) shared_outs(%p = %b, %q = %c) -> (tensor<2xi32>, tensor<2xi32>) {
  scf.forall.in_parallel {
    tensor.parallel_insert_slice %a into %q[0] [1] [1] : tensor<1xi32> into tensor<2xi32>
    tensor.parallel_insert_slice %a into %p[1] [1] [1] : tensor<1xi32> into tensor<2xi32>
  }
}
%r = arith.subi %both#0, %both#1 : tensor<2xi32>)",
   "%p = %b, %q = %c", "%q = %b, %p = %c"},
  {"forwarded-twice", "%a: i8", "i8", R"(
%c0 = arith.constant 0 : i8
%c3 = arith.constant 3 : i8
%both:2 = ‸scf.while (%n = %c0) : (i8) -> (i8, i8) {
  %again = arith.cmpi slt, %n, %c3 : i8
  %next = scf.if %again -> (i8) {
    %more = arith.addi %n, %c3 : i8
    scf.yield %more : i8
  } else {
    scf.yield %a : i8
  }
  scf.condition(%again) %next, %next : i8, i8
} do {
^bb0(%first: i8, %second: i8):
  scf.yield %second : i8
}
%r = arith.addi %both#0, %both#1 : i8)",
   "", "", "Use one of the equal values"},
  {"guarded-condition", "%a: i8, %safe: i1, %out: memref<i8>", "", R"(
%twice = arith.addi %a, %a overflow<nsw> : i8
%grows = arith.cmpi sgt, %twice, %a : i8
‸scf.if %safe {
  scf.if %grows {
    memref.store %a, %out[] : memref<i8>
  }
})",
   " overflow<nsw>", ""},
  {"dropped-axes", "%a: tensor<4x4x4xi32>, %n: index", "tensor<?x?xi32>", R"(
%c1 = arith.constant 1 : index
%r = ‸tensor.extract_slice %a[0, 0, 0] [%c1, %n, 1] [1, 1, 1] : tensor<4x4x4xi32> to tensor<?x?xi32>)",
   "constant 1", "constant 2"},
  {"negative-padding", "%a: tensor<4xi32>, %v: i32", "tensor<4xi32>", R"(
%r = ‸tensor.pad %a low[1] high[-1] {
^bb0(%i: index):
  tensor.yield %v : i32
} : tensor<4xi32> to tensor<4xi32>)",
   "low[1] high[-1]", "low[0] high[0]"},
  {"strided-padding", "%a: tensor<2xi32>, %out: tensor<8xi32>, %v: i32", "tensor<8xi32>", R"(
%filled = linalg.fill ins(%v : i32) outs(%out : tensor<8xi32>) -> tensor<8xi32>
%padded = tensor.pad %a low[1] high[0] {
^bb0(%i: index):
  tensor.yield %v : i32
} : tensor<2xi32> to tensor<3xi32>
%r = ‸tensor.insert_slice %padded into %filled[0] [3] [2] : tensor<3xi32> into tensor<8xi32>)",
   "[3] [2]", "[3] [1]"},
  {"partial-copy", "%a: tensor<2x3xi32>, %out: tensor<2x3xi32>", "tensor<2x3xi32>", R"(
%r = ‸linalg.generic {indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> (0, i)>], iterator_types = ["parallel"]}
    ins(%a : tensor<2x3xi32>) outs(%out : tensor<2x3xi32>) {
^bb0(%x: i32, %old: i32):
  linalg.yield %x : i32
} -> tensor<2x3xi32>)",
   "2x3", "1x3"},
  {"converting-copy", "%a: tensor<2xi8>, %out: tensor<2xi32>, %v: i32", "tensor<2xi32>", R"(
%filled = linalg.fill ins(%v : i32) outs(%out : tensor<2xi32>) -> tensor<2xi32>
%r = ‸linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2xi8>) outs(%filled : tensor<2xi32>) -> tensor<2xi32>)",
   "i8", "i32"},
  {"runtime-padding", "%v: i32, %out: tensor<2x2xi32>", "tensor<2x2xi32>", R"(
%ones = arith.constant dense<1> : tensor<3xi32>
%one = arith.constant 1 : i32
%r = ‸linalg.pack %ones padding_value(%v : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> tensor<2x2xi32>)",
   "value(%v", "value(%one"},
  {"unpack-size", "%a: tensor<?xi32>, %tiles: tensor<2x2xi32>, %out: tensor<?xi32>", "tensor<?xi32>", R"(
%packed = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<?xi32> -> tensor<2x2xi32>
%r = ‸linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<2x2xi32> -> tensor<?xi32>)",
   "?", "4"},
  {"dynamic-strides", "%a: memref<2xi32, strided<[?]>>, %n: index", "i32", R"(
%view = ‸memref.reinterpret_cast %a to offset: [0], sizes: [2], strides: [%n] : memref<2xi32, strided<[?]>> to memref<2xi32, strided<[?]>>
%r = affine.load %view[1] : memref<2xi32, strided<[?]>>)"},
  {"written-buffer", "%a: tensor<i32>, %v: i32", "i32", R"(
%buffer = bufferization.to_buffer %a : tensor<i32> to memref<i32>
memref.store %v, %buffer[] : memref<i32>
%r = ‸memref.load %buffer[] : memref<i32>)",
   "memref.store", "// memref.store"},
  {"masked-accumulator", "%a: vector<2x1xi32>, %acc: vector<2xi32>, %mask: vector<2x1xi1>", "vector<2xi32>", R"(
%r = ‸vector.mask %mask {
  vector.multi_reduction <add>, %a, %acc [1] : vector<2x1xi32> to vector<2xi32>
} : vector<2x1xi1> -> vector<2xi32>)"},
  {"under-mask", "%a: vector<4xi32>, %t: tensor<4xi32>, %v: i32, %mask: vector<4xi1>", "vector<4xi32>", R"(
%c0 = arith.constant 0 : index
%written = vector.transfer_write %a, %t[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
%r = ‸vector.mask %mask {
  vector.transfer_read %written[%c0], %v {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
} : vector<4xi1> -> vector<4xi32>)"},
  {"masked-write-back", "%a: tensor<4xi32>, %out: tensor<4xi32>, %v: i32, %mask: vector<4xi1>", "tensor<4xi32>", R"(
%c0 = arith.constant 0 : index
%lanes = vector.transfer_read %a[%c0], %v {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
%r = ‸vector.transfer_write %lanes, %out[%c0], %mask {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>)",
   "], %mask", "]"},
  {"empty-mask", "%a: vector<4xi32>, %b: vector<4xi32>", "vector<4xi32>", R"(
%all = arith.constant dense<true> : vector<4xi1>
%r = ‸vector.mask %all, %b { vector.yield %a : vector<4xi32> } : vector<4xi1> -> vector<4xi32>)",
   "", "", "as arith.select"},
  {"mask-offset", "%n: index", "vector<2xi1>", R"(
%mask = vector.create_mask %n : vector<4xi1>
%r = ‸vector.extract_strided_slice %mask {offsets = [2], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>)",
   "offsets = [2]", "offsets = [0]"},
  {"scalable-unit", "%a: vector<4xi32>, %b: vector<[1]x4xi32>", "vector<[1]x4xi32>",
   "%r = ‸vector.insert %a, %b[0] : vector<4xi32> into vector<[1]x4xi32>",
   "[1]x", "1x"},
  {"scalable-size", "%a: tensor<4xi32>, %v: i32", "vector<[4]xi32>", R"(
%c0 = arith.constant 0 : index
%r = ‸vector.transfer_read %a[%c0], %v : tensor<4xi32>, vector<[4]xi32>)",
   "[4]", "4"},
  {"overlapping-write", "%a: vector<1x2xi32>, %b: vector<1x2xi32>, %t: tensor<4x4xi32>, %v: i32", "vector<1x2xi32>", R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%first = vector.transfer_write %a, %t[%c0, %c0] {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<1x2xi32>, tensor<4x4xi32>
%second = vector.transfer_write %b, %first[%c1, %c0] {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<1x2xi32>, tensor<4x4xi32>
%r = ‸vector.transfer_read %second[%c0, %c0], %v {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<4x4xi32>, vector<1x2xi32>)",
   "(j, i)", "(i, j)"},
  {"overlapping-insert", "%a: vector<4xi32>, %b: vector<2xi32>, %base: vector<6xi32>", "vector<2xi32>", R"(
%first = vector.insert_strided_slice %a, %base {offsets = [0], strides = [1]} : vector<4xi32> into vector<6xi32>
%second = vector.insert_strided_slice %b, %first {offsets = [1], strides = [1]} : vector<2xi32> into vector<6xi32>
%r = ‸vector.extract_strided_slice %second {offsets = [0], sizes = [2], strides = [1]} : vector<6xi32> to vector<2xi32>)",
   "offsets = [1]", "offsets = [2]"},
  {"regrouped-broadcast", "%a: vector<2x1xi32>", "vector<2x2x3xi32>", R"(
%wide = vector.broadcast %a : vector<2x1xi32> to vector<3x2x2xi32>
%r = ‸vector.shape_cast %wide : vector<3x2x2xi32> to vector<2x2x3xi32>)",
   "2x2x3", "1x3x2x2"},
  {"contraction-kind", "%a: vector<2xi32>, %b: i32", "i32", R"(
%zero = arith.constant 0 : i32
%dot = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %a, %a, %zero : vector<2xi32>, vector<2xi32> into i32
%r = ‸arith.addi %dot, %b : i32)",
   "maxsi", "add"},
  {"reassociated-sum", "%a: vector<2xf32>, %b: f32", "f32", R"(
%zero = arith.constant 0.0 : f32
%dot = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %a, %a, %zero : vector<2xf32>, vector<2xf32> into f32
%r = ‸arith.addf %dot, %b fastmath<nsz> : f32)",
   "nsz", "fast"},
  {"no-reduced-axis", "%a: vector<2xi32>, %acc: vector<2xi32>", "vector<2xi32>",
   "%r = ‸vector.multi_reduction <add>, %a, %acc [] : vector<2xi32> to vector<2xi32>"},
  {"dynamic-lanes", "%a: vector<3x2xi32>, %i: index", "vector<2xi32>", R"(
%x = vector.extract %a[%i, 0] : i32 from vector<3x2xi32>
%y = vector.extract %a[%i, 1] : i32 from vector<3x2xi32>
%r = ‸vector.from_elements %x, %y : vector<2xi32>)",
   "[%i,", "[1,"},
  {"shuffled-scalars", "%a: vector<i32>, %b: vector<i32>", "i32", R"(
%pair = vector.shuffle %a, %b [1, 0] : vector<i32>, vector<i32>
%r = ‸vector.extract %pair[0] : i32 from vector<2xi32>)",
   "vector<i32>", "vector<1xi32>"},
  {"sum-of-one", "%a: vector<1xf32>", "f32",
   "%r = ‸vector.reduction <add>, %a : vector<1xf32> into f32",
   "f32", "i32"},
  {"extreme-of-one", "%a: tensor<2x1xf32>", "tensor<2x1xf32>",
   "%r = ‸tosa.reduce_max %a {axis = 1 : i32} : (tensor<2x1xf32>) -> tensor<2x1xf32>",
   "f32", "i32"},
  {"float-zero", "%a: tensor<2xf32>", "tensor<2xf32>", R"(
%zero = "tosa.const"() <{values = dense<-0.0> : tensor<2xf32>}> : () -> tensor<2xf32>
%r = ‸tosa.sub %a, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>)",
   "-0.0", "0.0"},
  {"implicit-broadcast", "%a: tensor<?xi32>", "tensor<?xi32>", R"(
%zero = "tosa.const"() <{values = dense<0> : tensor<3xi32>}> : () -> tensor<3xi32>
%r = ‸tosa.add %a, %zero : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>)",
   "3x", "1x"},
  {"interpolated-infinity", "%a: tensor<1x2x2x1xf32>", "tensor<1x2x2x1xf32>", R"(
%scale = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
%none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
%r = ‸tosa.resize %a, %scale, %none, %none {mode = BILINEAR} : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x2x1xf32>)",
   "BILINEAR", "NEAREST_NEIGHBOR"},
  {"widening-product", "", "tensor<2xi32>", R"(
%many = "tosa.const"() <{values = dense<100> : tensor<2xi16>}> : () -> tensor<2xi16>
%more = "tosa.const"() <{values = dense<1000> : tensor<2xi16>}> : () -> tensor<2xi16>
%shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
%r = ‸tosa.mul %many, %more, %shift : (tensor<2xi16>, tensor<2xi16>, tensor<1xi8>) -> tensor<2xi32>)",
   "i16", "i32"},
  {"unsigned-comparison", "", "tensor<2xi1>", R"(
%high = "tosa.const"() <{values = dense<200> : tensor<2xui8>}> : () -> tensor<2xui8>
%low = "tosa.const"() <{values = dense<1> : tensor<2xui8>}> : () -> tensor<2xui8>
%r = ‸tosa.greater %high, %low : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xi1>)",
   "ui8", "i32"},
  {"boolean-cast", "", "tensor<2xi1>", R"(
%one = "tosa.const"() <{values = dense<1.0> : tensor<2xf32>}> : () -> tensor<2xf32>
%r = ‸tosa.cast %one : (tensor<2xf32>) -> tensor<2xi1>)",
   "i1", "i8"},
  {"saturating-negation", "%a: tensor<2xi16>", "tensor<2xi16>", R"(
%zero = "tosa.const"() <{values = dense<0x0000> : tensor<1xi16>}> : () -> tensor<1xi16>
%once = tosa.negate %a, %zero, %zero : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
%r = ‸tosa.negate %once, %zero, %zero : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>)",
   "i16", "f16"},
  {"effective-clamp", "%a: tensor<2xf32>", "tensor<2xf32>",
   "%r = ‸tosa.clamp %a {min_val = 0xFF800000 : f32, max_val = 0xFF800000 : f32} : (tensor<2xf32>) -> tensor<2xf32>",
   "max_val = 0xFF", "max_val = 0x7F"},
  {"clamp-zeros", "%a: tensor<2xf32>", "tensor<2xf32>", R"(
%inner = tosa.clamp %a {min_val = 0.0 : f32, max_val = 2.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
%r = ‸tosa.clamp %inner {min_val = -0.0 : f32, max_val = 3.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>)",
   "-0.0", "1.0"},
  {"open-slice", "%a: tensor<2xi32>, %b: tensor<2xi32>", "tensor<?xi32>", R"(
%both = tosa.concat %a, %b {axis = 0 : i32} : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
%start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
%size = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
%r = ‸tosa.slice %both, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi32>)",
   "<-1>", "<1>"},
  {"finite-pool-padding", "%a: tensor<1x1x1x1xf32>", "tensor<1x1x1x1xf32>", R"(
%least = "tosa.const"() <{values = dense<-3.40282347E+38> : tensor<1xf32>}> : () -> tensor<1xf32>
%edges = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
%padded = tosa.pad %a, %edges, %least : (tensor<1x1x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
%r = ‸tosa.max_pool2d %padded {kernel = array<i64: 2, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x1x1xf32>) -> tensor<1x1x1x1xf32>)"},
  {"unranked-tensor", "", "tensor<*xi1>", R"(
%one = "tosa.const"() <{values = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
%r = ‸tosa.greater %one, %one : (tensor<2xi32>, tensor<2xi32>) -> tensor<*xi1>)",
   "*", "2"},
  {"unusual-constant", "", "tensor<1xi32>", R"(
%nothing = ub.poison : i32
%r = ‸tensor.from_elements %nothing : tensor<1xi32>)",
   "ub.poison", "arith.constant 1"},
  {"huge-operand", "", "vector<65536x65536xi32>", R"(
%zeros = arith.constant dense<0> : vector<65536x65536xi32>
%one = arith.constant 1 : i32
%r = ‸vector.insert %one, %zeros[0, 0] : i32 into vector<65536x65536xi32>)",
   "65536", "2"},
  {"huge-result", "", "vector<2048xi32>", R"(
%zeros = arith.constant dense<0> : vector<2048xi32>
%one = arith.constant 1 : i32
%r = ‸vector.insert %one, %zeros[0] : i32 into vector<2048xi32>)",
   "2048", "8"},
  {"impossible-type", "%a: tensor<?xi32>", "tensor<?xi32>",
   "%r = ‸arith.xori %a, %a : tensor<?xi32>",
   "?", "2"},
  {"lost-encoding", R"(%a: tensor<2xi32, "tiled">, %v: i32)", R"(tensor<?xi32, "tiled">)", R"(
%c1 = arith.constant 1 : index
%r = ‸tensor.pad %a low[%c1] high[0] {
^bb0(%i: index):
  tensor.yield %v : i32
} : tensor<2xi32, "tiled"> to tensor<?xi32, "tiled">)",
   R"(, "tiled")", ""},
  {"moved-read", "%cell: memref<i32>, %v: i32", "i32", R"(
%c0 = arith.constant 0 : index
%copies = tensor.generate {
^bb0(%i: index):
  %x = memref.load %cell[] : memref<i32>
  tensor.yield %x : i32
} : tensor<2xi32>
memref.store %v, %cell[] : memref<i32>
%r = ‸tensor.extract %copies[%c0] : tensor<2xi32>)",
   "memref.load %cell[] : memref<i32>", "arith.index_cast %i : index to i32"},
  {"unknown-op", "%n: index, %out: memref<?xindex>", "", R"(
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
‸scf.parallel (%i, %j) = (%c0, %c0) to (%c1, %n) step (%c1, %c1) {
  debug.trace %i, %out[%j] : memref<?xindex>
})",
   "debug.trace", "memref.store"},
  {"lost-attribute", "%a: i32", "i32", R"(
%c0 = arith.constant 0 : i32
%r = ‸arith.addi %a, %c0 {keep} : i32)",
   " {keep}", ""},
  {"invalid-result", "", "index", R"(
%c0 = arith.constant 0 : index
%c4 = arith.constant 4 : index
%high, %r = ‸affine.delinearize_index %c4 into (%c4, %c0) : index, index)",
   "constant 0", "constant 2"},
};
// clang-format on

const Guard &guardOf(const Case &each) {
  return *llvm::find_if(allGuards(), [&](const Guard &guard) { return guard.id == each.guard; });
}

struct CanonicalizeGuard : testing::TestWithParam<size_t> {};

TEST_P(CanonicalizeGuard, StopsTheFaultAndNoMore) {
  const Case &each = kCases[GetParam()];
  if (each.instead.empty()) {
    auto [beforeName, afterName] = guardOf(each).reason.split("`%x`");
    EXPECT_THAT(rule.refusal(each.program()),
                AllOf(HasSubstr(beforeName.str()), HasSubstr(afterName.str())));
  } else {
    EXPECT_THAT(title(rule.id, each.program()), HasSubstr(each.instead));
    rule.executed(each.program());
  }
  if (!each.from.empty()) {
    std::string sound = replaced(each.program(), each.from, each.to);
    EXPECT_NE(rule(sound), unmarked(sound));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CanonicalizeGuard, testing::Range(size_t(0), std::size(kCases)),
                         [](const auto &info) {
                           return replaced(kCases[info.param].guard, "-", "_");
                         });

TEST(CanonicalizeGuards, EachHasACase) {
  EXPECT_THAT(llvm::map_to_vector(kCases, [](const Case &each) { return each.guard; }),
              testing::UnorderedElementsAreArray(llvm::map_to_vector(
                  allGuards(), [](const Guard &guard) { return guard.id.str(); })));
}

TEST(CanonicalizeGuards, AreTheRowsOfTheManualsTable) {
  std::vector<std::string> rows, wanted;
  std::ifstream page(SOURCE_DIR "/docs/differences.md");
  for (std::string line; std::getline(page, line);)
    if (line.starts_with("| `"))
      rows.push_back(line);
  for (const Guard &guard : allGuards()) {
    std::string ops =
        guard.ops.empty() ? "any" : "`" + replaced(guard.ops.str(), " ", "`, `") + "`";
    wanted.push_back(("| `" + guard.id + "` | " + ops + " | " + guard.reason + " |").str());
  }
  EXPECT_THAT(rows, testing::UnorderedElementsAreArray(wanted));
}

} // namespace
} // namespace tlsp::test
