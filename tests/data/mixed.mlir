// Many kinds of statement at once, for the tests that edit text at random. MLIR accepts it.
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>
!grid = tensor<4x8xf32>
module @outer attributes {acme.note = "größe { 🚀"} {
  memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
  func.func private @declared(i32) -> i32

  func.func @tensors(%x: !grid, %bias: tensor<8xf32>) -> (!grid, index) {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32 loc(#here)
    %empty = tensor.empty() : !grid
    // Adds the bias } to each row.
    %sum = linalg.generic {indexing_maps = [#id, #row, #id],
                           iterator_types = ["parallel", "parallel"]}
        ins(%x, %bias : !grid, tensor<8xf32>) outs(%empty : !grid) {
    ^bb0(%a: f32, %b: f32, %out: f32):
      %s = arith.addf %a, %b : f32
      %t = arith.mulf %s, %one : f32
      linalg.yield %t : f32
    } -> !grid
    %root = linalg.sqrt ins(%sum : !grid) outs(%empty : !grid) -> !grid
    %rows = tensor.dim %root, %c0 : !grid
    return %root, %rows : !grid, index
  }

  func.func @loops(%n: index, %buffer: memref<?xi32>, %flag: i1) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %zero, %q = %zero) -> (i32, i32) {
      %v = memref.load %buffer[%i] : memref<?xi32>
      %w = scf.if %flag -> i32 {
        %called = func.call @declared(%v) : (i32) -> i32
        scf.yield %called : i32
      } else {
        scf.yield %q : i32
      }
      scf.yield %w, %p : i32, i32
    }
    affine.for %k = 0 to %n {
      affine.store %r#0, %buffer[%k] : memref<?xi32>
    }
    %g = memref.get_global @table : memref<2xi32>
    %u = "arith.addi"(%r#0, %r#1) : (i32, i32) -> i32
    return %u : i32
  }

  func.func @blocks(%start: i32, %flag: i1) -> i32 {
    cf.cond_br %flag, ^next(%start : i32), ^done
  ^next(%count: i32):
    %twice = arith.addi %count, %count : i32
    cf.cond_br %flag, ^next(%twice : i32), ^done
  ^done:
    return %start : i32
  }
}
#here = loc("model.py":3:7)
