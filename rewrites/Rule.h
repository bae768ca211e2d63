// What a rule is: a function from a live op to a verdict.
#pragma once

#include "rewrites/Draft.h"

#include <functional>
#include <string>

namespace tlsp {

/// Spells values and ops as the user wrote them, for titles and refusals.
class Names {
public:
  virtual ~Names() = default;
  /// "`%base`", backquotes included.
  virtual std::string of(Value value) const = 0;
  /// "`memref.store`", backquotes included; for an opaque op, the name in the text.
  virtual std::string of(Operation *op) const = 0;
};

/// A rule's answer about one op. The default is "does not concern me".
struct Verdict {
  enum class Kind { Unconcerned, Refused, Applies };
  using Rewrite = std::function<void(Draft &)>;

  Kind kind = Kind::Unconcerned;
  /// What will happen here ("Lift to linalg.matmul"), or what is in the way.
  std::string text;
  /// Makes the change on a fresh draft of the op. It may hold live ops and values, so it is good
  /// only until the document changes.
  Rewrite rewrite;
  /// What that draft must hold.
  Reach reach = Reach::OpOnly;
  /// The op is unused and the rewrite removes it: a faded hint that no bulk fix applies.
  bool removesUnused = false;

  static Verdict refuse(std::string reason) { return {Kind::Refused, std::move(reason), {}}; }
  static Verdict apply(std::string title, Rewrite rewrite) {
    return {Kind::Applies, std::move(title), std::move(rewrite)};
  }
  bool applies() const { return kind == Kind::Applies; }
};

/// How a rule's findings are shown unless the user says otherwise.
enum class Severity { Off, ActionOnly, Hint, Information, Warning, Error };

struct Rule {
  StringRef id;
  /// One line for `tensor-lsp rules`.
  StringRef summary;
  Severity severity;
  /// Part of the default `fix` and of `source.fixAll`.
  bool byDefault;
  /// `match` and its rewrite read nothing but the op, its regions, the types of the values that it
  /// uses, and the constants that those regions capture. Equal statements then share one answer.
  bool local;
  /// Whether ops of this kind are worth matching. It is asked of every op, so it looks no further.
  bool (*concerns)(Operation *op) = [](Operation *) { return true; };
  /// Never changes `op`, which is verified and part of the live IR. A linalg op among its producers
  /// may lack its body: call `fillHollow` before looking into one.
  Verdict (*match)(Operation *op, const Names &names);

  Verdict judge(Operation *op, const Names &names) const {
    return concerns(op) ? match(op, names) : Verdict();
  }
};

/// Every rule, in the order in which they are offered and applied.
ArrayRef<const Rule *> allRules();
const Rule *findRule(StringRef id);
/// The rule's manual page, in Markdown.
StringRef pageOf(const Rule &rule);
/// Whether one of the rules undoes the other, so that they cannot be applied together.
bool undoEachOther(const Rule &a, const Rule &b);

extern const Rule foldBroadcasts, foldConstantReshape, sortBroadcastDims, liftToNamed,
    coalesceLoops, convertToCategory, lowerToGeneric, canonicalize;

} // namespace tlsp
