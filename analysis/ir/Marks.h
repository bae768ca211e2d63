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

/// On an op directly in a body that is read statement by statement: its statement. The statement's
/// reading holds the storage, since the context would hash it and keep it for ever.
struct UnitMark
    : Attribute::AttrBase<UnitMark, LocationAttr, AttributeStorage, AttributeTrait::IsLocation> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UnitMark)
  static constexpr llvm::StringLiteral name = "tlsp.unit";
  using Base::Base;

  struct Storage : AttributeStorage {
    Storage(MLIRContext *context, Statement &unit) : unit(&unit) {
      initializeAbstractAttribute(AbstractAttribute::lookup(TypeID::get<UnitMark>(), context));
    }
    Location location() const { return UnitMark(this); }
    Statement *unit;
  };

  static Statement *statement(Location location) {
    auto mark = dyn_cast<UnitMark>(location);
    return mark ? static_cast<Storage *>(mark.getImpl())->unit : nullptr;
  }
};

/// On an argument of a block of such a body: the address of the header or label that names it.
struct BinderMark : Mark<BinderMark> {};

/// On an op inside a statement that was read whole: its statement's number in `Statement::walk`.
struct NestedMark : Mark<NestedMark> {};

/// On any other block argument: the number of the mention that names it, among those that were
/// parsed.
struct ArgumentMark : Mark<ArgumentMark> {};

/// On the op that holds a block's place in a shell: the block's number in the text.
struct StubMark : Mark<StubMark> {};

} // namespace tlsp
