tensor_lsp_layer(tensor-lsp-analysis TensorLsp::StaticMlir)
