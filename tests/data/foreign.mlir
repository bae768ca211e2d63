// The shapes that ops of unknown dialects take. Nothing here is an error.
#config = #acme.config<tiles = [4,
                                8]>
!shared = memref<4x!acme.half, #acme.space<shared>>
acme.global private @weights = #acme.parameter<"w"> : tensor<4xf32>
acme.func private @external(%unused: !acme.handle)
acme.func public @entry(%view: !acme.handle, %n: index, %scratch: !shared) -> tensor<?xf32> {
  acme.barrier
  %int1 = acme.constant.int 1
  %x = acme.import %view "input" : !acme.handle -> tensor<?xf32>{%n}
  %low, %high = acme.split %x, %int1 : tensor<?xf32>, !acme.int -> tensor<?xf32>, tensor<?xf32>
  %pair:2 = acme.while(%left = %low, %right = %high) : tensor<?xf32>, tensor<?xf32>
    cond {
      %go = acme.compare LT, %left, %right : (tensor<?xf32>, tensor<?xf32>) -> tensor<i1>
      acme.return %go : tensor<i1>
    } do {
      %sum = arith.addf %left, %right : tensor<?xf32>
      acme.return %sum, %right : tensor<?xf32>, tensor<?xf32>
    }
  %conv = acme.convolution(%pair#0, %pair#1)
      window = {stride = [1, 1]}
      {
        groups = 1 : i64,
        config = #config
      } : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %reduced = "acme.reduce"(%conv) ({
  ^bb0(%a: f32, %b: f32):
    %m = arith.maximumf %a, %b : f32
    "acme.yield"(%m) : (f32) -> ()
  }) : (tensor<?xf32>) -> f32
  %slot = memref.load %scratch[%n] : !shared
  affine.for %i = 0 to %n {
    %j = acme.lane_id : index
    %k = affine.apply affine_map<()[s] -> (s * 2)>()[%j]
  }
  scf.forall (%t) in (4) {
    acme.work %t
  } {mapping = [#acme.thread<x>]}
  %result = acme.dispatch -> (tensor<?xf32>{%n}) {
    %empty = tensor.empty(%n) : tensor<?xf32>
    %root = linalg.elementwise kind=#linalg.elementwise_kind<sqrt> ins(%conv : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    yield %root : tensor<?xf32>
  }
  acme.return %result : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @main(%root: !transform.any_op {transform.readonly}) {
    transform.acme.tile %root : !transform.any_op
    transform.yield
  }
}
