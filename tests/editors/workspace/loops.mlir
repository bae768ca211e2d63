func.func @clear(%image: memref<4x6xf32>, %value: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  scf.for %row = %c0 to %c4 step %c1 {
    scf.for %col = %c0 to %c6 step %c1 {
      memref.store %value, %image[%row, %col] : memref<4x6xf32>
    }
  }
  return
}
