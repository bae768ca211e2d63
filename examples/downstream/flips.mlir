func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %once = "toy.flip"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %again = "toy.flip"(%once) : (tensor<4xf32>) -> tensor<4xf32>
  return %again : tensor<4xf32>
}
