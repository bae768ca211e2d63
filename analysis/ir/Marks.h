// Locations in the live IR do not hold lines and columns, which every edit would outdate and equal
// statements could not share. They say which statement or name a thing came from.
#pragma once

#include "analysis/syntax/Statement.h"
#include "mlir/IR/Location.h"

#include <optional>

namespace tlsp {

template <typename Tag>
struct Mark {
  static Location get(MLIRContext *context, uintptr_t number) {
    return OpaqueLoc::get(number, TypeID::get<Tag>(), UnknownLoc::get(context));
  }
  static std::optional<uintptr_t> of(Location location) {
    auto mark = dyn_cast<OpaqueLoc>(location);
    if (!mark || mark.getUnderlyingTypeID() != TypeID::get<Tag>())
      return std::nullopt;
    return mark.getUnderlyingLocation();
  }
};

template <typename Tag>
struct StatementMark : Mark<Tag> {
  static Location get(MLIRContext *context, Statement &statement) {
    return Mark<Tag>::get(context, reinterpret_cast<uintptr_t>(&statement));
  }
  static Statement *statement(Location location) {
    return reinterpret_cast<Statement *>(Mark<Tag>::of(location).value_or(0));
  }
};

/// On an op directly in a body that is read statement by statement: its statement.
struct UnitMark : StatementMark<UnitMark> {};

/// On an argument of a block of such a body: the header or label that names it.
struct BinderMark : StatementMark<BinderMark> {};

/// On an op inside a statement that was read whole: its statement's number in `Statement::walk`.
struct NestedMark : Mark<NestedMark> {};

/// On any other block argument: the number of the mention that names it, among those that were
/// parsed.
struct ArgumentMark : Mark<ArgumentMark> {};

/// On the op that holds a block's place in a shell: the block's number in the text.
struct StubMark : Mark<StubMark> {};

} // namespace tlsp
