// The attributes that a user put on an op, which a rewrite must carry over or leave alone.
#pragma once

#include "rewrites/Rule.h"

namespace tlsp {

/// The attributes of `op` that are no part of its definition.
SmallVector<NamedAttribute> extraAttributes(Operation *op);

/// Why `op` cannot be done away with: an extra attribute other than `own`. Empty if it can.
std::string whyAttributeIsLost(Operation *op, const Names &names, StringRef own = {});

/// Why the extra attributes of `op` cannot move to a `target`, which would give one of them a
/// meaning, `harmless` aside. Empty if they can.
std::string whyAttributeClashes(Operation *op, StringRef target, StringRef harmless = {});

} // namespace tlsp
