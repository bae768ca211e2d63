// The long forms of linalg and scf, whose syntax MLIR's .td files do not give.
#pragma once

#include "analysis/Llvm.h"

namespace tlsp {

struct OpSnippet {
  llvm::StringLiteral op;
  /// Separated by spaces.
  llvm::StringLiteral keywords;
  /// What follows the op's name, in LSP's snippet syntax.
  const char *rest;
};

inline constexpr OpSnippet kOpSnippets[] = {
    {"linalg.generic", "indexing_maps iterator_types ins outs attrs",
     " {\n\t\tindexing_maps = [affine_map<(${1:i}) -> ($1)>, affine_map<($1) -> ($1)>],\n"
     "\t\titerator_types = [${2:\"parallel\"}]}\n"
     "\t\tins(%${3:input} : ${4:tensor<?xf32>}) outs(%${5:init} : $4) {\n"
     "^bb0(%${6:in}: ${7:f32}, %${8:out}: $7):\n\t${0:linalg.yield %$6 : $7}\n} -> $4"},
    {"linalg.matmul", "ins outs indexing_maps",
     " ins(%${1:lhs}, %${2:rhs} : ${3:tensor<?x?xf32>}, ${4:tensor<?x?xf32>}) "
     "outs(%${5:init} : ${6:tensor<?x?xf32>}) -> $6"},
    {"linalg.elementwise", "kind indexing_maps",
     " kind=#linalg.elementwise_kind<${1:exp}> ins(%${2:input} : ${3:tensor<?xf32>}) "
     "outs(%${4:init} : $3) -> $3"},
    {"linalg.fill", "ins outs",
     " ins(%${1:value} : ${2:f32}) outs(%${3:init} : ${4:tensor<?xf32>}) -> $4"},
    {"linalg.broadcast", "dimensions",
     " ins(%${1:input} : ${2:tensor<?xf32>}) outs(%${3:init} : ${4:tensor<?x?xf32>}) dimensions = "
     "[${5:0}]"},
    {"linalg.transpose", "permutation",
     " ins(%${1:input} : ${2:tensor<?x?xf32>}) outs(%${3:init} : ${4:tensor<?x?xf32>}) permutation "
     "= [${5:1, 0}]"},
    {"linalg.reduce", "dimensions",
     " { ${1:arith.addf} } ins(%${2:input} : ${3:tensor<?x?xf32>}) outs(%${4:init} : "
     "${5:tensor<?xf32>}) dimensions = [${6:1}]"},
    {"scf.for", "to step iter_args unsigned",
     " %${1:i} = %${2:c0} to %${3:n} step %${4:c1} {\n\t$0\n}"},
    {"scf.if", "else",
     " %${1:condition} -> (${2:f32}) {\n\tscf.yield %${3:a} : $2\n} else {\n\tscf.yield %${4:b} : "
     "$2\n}"},
    {"scf.while", "do attributes",
     " (%${1:state} = %${2:start}) : (${3:i32}) -> $3 {\n\tscf.condition(%${4:again}) %$1 : $3\n"
     "} do {\n^bb0(%${5:current}: $3):\n\t${0:scf.yield %$5 : $3}\n}"},
    {"scf.forall", "in to step shared_outs", " (%${1:i}) in (${2:4}) {\n\t$0\n}"},
    {"affine.for", "to step iter_args min max", " %${1:i} = ${2:0} to ${3:10} {\n\t$0\n}"},
    {"func.func", "private public attributes",
     " @${1:name}(%${2:x}: ${3:f32}) -> $3 {\n\t${0:return %$2 : $3}\n}"},
};

} // namespace tlsp
