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

/// On an op directly in a body that is read statement by statement: the statement's address.
struct UnitMark : Mark<UnitMark> {
  static Location get(MLIRContext *context, Statement &unit) {
    return Mark::get(context, reinterpret_cast<uintptr_t>(&unit));
  }
  static Statement *statement(Location location) {
    return reinterpret_cast<Statement *>(of(location).value_or(0));
  }
};

/// On an op inside a statement that was read whole: its statement's number in `Statement::walk`.
struct NestedMark : Mark<NestedMark> {};

/// On a block argument: the number of the mention that names it, among those that were parsed.
struct ArgumentMark : Mark<ArgumentMark> {};

/// On the op that holds a block's place in a shell: the block's number in the text.
struct StubMark : Mark<StubMark> {};

} // namespace tlsp
