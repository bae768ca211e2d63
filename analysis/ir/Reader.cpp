#include "analysis/ir/Reader.h"

#include "analysis/Activity.h"
#include "analysis/ir/Foreign.h"
#include "analysis/ir/Pitfalls.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scanner.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {

/// A stretch of the statement, and made-up text that follows it.
struct Reader::Part {
  Range range;
  StringRef then;
};

namespace {

using Kind = Statement::Kind;

constexpr llvm::StringLiteral kStub = "\n\"tlsp.opaque\"() : () -> ()\n",
                              kResource = "dense_resource<";
/// Text longer than this is hashed where it lies instead of being copied into a key.
constexpr size_t kLongestCopy = 4096;

DialectRegistry everything(const DialectRegistry &extra) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  extra.appendTo(registry);
  return registry;
}

template <typename T>
void appendBytes(std::string &key, T value) {
  key.append(reinterpret_cast<const char *>(&value), sizeof value);
}

/// The scanner counts all brackets but these.
bool nestsAnglesTooDeep(StringRef text, Range range) {
  if (range.size() <= kMaxNesting)
    return false;
  int depth = 0, deepest = 0;
  forEachCode(text, range, [&](Range code) {
    for (Offset at = code.begin; at < code.end; ++at)
      if (text[at] == '<' && charAt(text, at + 1) != '=')
        deepest = std::max(deepest, ++depth);
      else if (text[at] == '>' && charAt(text, at - 1) != '-')
        --depth;
  });
  return deepest > int(kMaxNesting);
}

/// Reports what keeps the statement from MLIR's parser, if anything.
bool isFitToParse(const Source &source, Statement &statement, const Activity &activity,
                  Problems &problems) {
  Range head = tokenAt(source.text, statement.nameRange().begin);
  if (statement.tooDeep || nestsAnglesTooDeep(source.text, statement.header()))
    problems.push_back({head, "nested more than " + std::to_string(kMaxNesting) + " levels deep"});
  else if (std::optional<Problem> pitfall = findPitfall(source.text, statement))
    problems.push_back(std::move(*pitfall));
  else if (activity.isQuarantined())
    problems.push_back({head, ("MLIR's parser " + activity.fate() + " on this statement").str()});
  return problems.empty();
}

} // namespace

void collectMentions(Statement &statement, Extent extent, SmallVectorImpl<Mention> &mentions) {
  mentions.clear();
  if (extent == Extent::Whole) {
    statement.forEachMention([&](Mention mention) { mentions.push_back(mention); });
    return;
  }
  auto addOwn = [&](Statement &holder) {
    for (unsigned index = 0; index < holder.refs.size(); ++index)
      mentions.push_back({&holder, index});
  };
  addOwn(statement);
  for (auto &body : statement.bodies)
    for (Statement *inner : body->statements)
      if (inner->kind == Kind::Label)
        addOwn(*inner);
  llvm::sort(mentions, [](Mention a, Mention b) { return a.range() < b.range(); });
}

Reader::Reader(const DialectRegistry &extra)
    : mlirContext(everything(extra), MLIRContext::Threading::DISABLED) {
  for (StringRef name : mlirContext.getAvailableDialects())
    dialects.insert(name);
  dialects.insert("builtin");
  mlirContext.allowUnregisteredDialects();
  mlirContext.printOpOnDiagnostic(false);
  // What nobody listens for, such as a pattern's complaints, is dropped rather than printed.
  mlirContext.getDiagEngine().registerHandler([](Diagnostic &) {});
  loadPlaceholders(mlirContext);
  loadSnippetDialect(mlirContext);
  allowForeignTypes(mlirContext);
  for (StringRef name : extra.getDialectNames())
    mlirContext.getOrLoadDialect(name);
  if (!knowsDialect("stablehlo"))
    loadForeignDialect(mlirContext, "stablehlo");
}

Reader::~Reader() = default;

bool Reader::isForeign(StringRef opName) {
  StringRef dialect = opName.split('.').first;
  if (!knowsDialect(dialect))
    return true;
  // Others extend `transform`, so an op that we lack is no mistake there.
  return dialect == "transform" && mlirContext.getOrLoadDialect(dialect) &&
         !RegisteredOperationName::lookup(opName, &mlirContext);
}

/// The text with each value name replaced by the number of its first mention, and each alias
/// followed by its value. None if an alias is broken.
std::optional<Reader::Key> Reader::keyOf(const Source &source, ArrayRef<Part> parts,
                                         ArrayRef<Mention> mentions) {
  keyText = source.defaultDialect;
  keyText += '\0';
  auto add = [&](Range range) {
    if (range.size() <= kLongestCopy)
      keyText += slice(source.text, range);
    else
      appendBytes(keyText,
                  llvm::xxh3_128bits(llvm::arrayRefFromStringRef(slice(source.text, range))));
  };
  llvm::SmallDenseMap<NameId, unsigned, 16> numbers;
  for (const Part &part : parts) {
    Offset done = part.range.begin;
    for (; !mentions.empty() && mentions[0].range().begin < part.range.end;
         mentions.consume_front()) {
      const Ref &ref = mentions[0].ref();
      Range range = mentions[0].range();
      if (ref.sigil == '%' || ref.role == Ref::Role::Location) {
        add({done, range.begin + 1});
        done = range.end;
        if (ref.sigil == '%')
          appendBytes(keyText, numbers.try_emplace(ref.name, numbers.size()).first->second);
      } else if ((ref.sigil == '#' || ref.sigil == '!') && ref.role == Ref::Role::Use) {
        std::optional<Attribute> value = source.alias(ref);
        if (value && !*value)
          return std::nullopt;
        appendBytes(keyText, value.value_or(Attribute()).getAsOpaquePointer());
      }
    }
    add({done, part.range.end});
    keyText += part.then;
  }
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(keyText));
  return Key{hash.low64, hash.high64};
}

/// Returns whether the text involves a foreign type or attribute.
bool Reader::fill(Snippet &snippet, const Source &source, ArrayRef<Part> parts,
                  ArrayRef<Mention> mentions) {
  StringRef text = source.text;
  bool foreign = false;
  llvm::SmallDenseSet<NameId> defined;
  for (Mention mention : mentions) {
    const Ref &ref = mention.ref();
    if ((ref.sigil != '#' && ref.sigil != '!') || ref.role != Ref::Role::Use ||
        !defined.insert(ref.name).second)
      continue;
    if (Attribute value = source.alias(ref).value_or(Attribute())) {
      snippet.defineAlias(slice(text, mention.range()), value);
      foreign = foreign || holdsForeign(value);
    }
  }

  for (const Part &part : parts) {
    Offset done = part.range.begin;
    auto leaveOut = [&](Range range) {
      snippet.copy({done, range.begin});
      done = range.end;
    };
    forEachCode(text, part.range, [&](Range code) {
      for (Offset at = code.begin; at < code.end; ++at) {
        if (text[at] == 'd' && text.drop_front(at).starts_with(kResource) && at >= done) {
          Offset open = at + kResource.size(), close = tokenAt(text, open).end;
          if (close > open && close < part.range.end && text[close] == '>') {
            leaveOut({at, close + 1});
            snippet.writeResource(text.slice(open, close));
          }
        } else if (text[at] == '#' || text[at] == '!') {
          Offset end = nameEnd(text, at);
          StringRef name = text.slice(at + 1, end), dialect = name.split('.').first;
          if (dialect != name || charAt(text, end) == '<') {
            if (!knowsDialect(dialect))
              loadForeignDialect(mlirContext, dialect);
            foreign |= !knowsDialect(dialect);
            continue;
          }
          const Mention *mention =
              llvm::partition_point(mentions, [&](Mention m) { return m.range().begin < at; });
          if (mention != mentions.end() && mention->range().begin == at &&
              mention->ref().role == Ref::Role::Location) {
            leaveOut({at, end});
            snippet.write("unknown");
          }
        }
      }
    });
    snippet.copy({done, part.range.end});
    snippet.write(part.then);
  }
  return foreign;
}

/// Rewords MLIR's complaint, or drops it if the text may well be right.
void Reader::explain(const Source &source, bool mentionsForeign, Problems &problems) {
  if (problems.empty())
    return;
  Problem &problem = problems.front();
  StringRef message = problem.message, op = source.statement.name(source.text);
  // A context keeps the first body of a named struct for ever, so an edited one seems to clash.
  bool isEditedStruct =
      says(message, {"identified type already used with a different body",
                     "identifier already used for", "redeclaring defined struct"});
  StringRef near = source.text.slice(problem.range.begin - std::min(problem.range.begin, 48u),
                                     problem.range.end);
  bool extendsTransform = near.contains("transform.") &&
                          says(message, {"unknown type mnemonic", "in dialect `transform`"}) &&
                          !says(message, {"mnemonic: param"});
  bool blamesForeign =
      mentionsForeign &&
      (message.contains("'!") || says(message, {"invalid kind of", "failed to satisfy constraint",
                                                "invalid attribute", "invalid properties"}));
  if (isEditedStruct || extendsTransform || blamesForeign) {
    problems.clear();
  } else if (std::optional<std::string> removed = describeRemoved(op)) {
    problem = {source.statement.nameRange(), *removed};
  } else if (StringRef word = slice(source.text, problem.range);
             says(message, {"not found for custom op", "is unknown (tried"}) &&
             !word.contains('.')) {
    // MLIR takes any word that it does not expect for the start of another op.
    problem.related = {{problem.range, problem.message}};
    bool isName = problem.range == source.statement.nameRange();
    problem.message = (isName ? "unknown op `" + word + "`; an op's name starts with its dialect"
                              : "unexpected `" + word + "`")
                          .str();
  }
}

void Reader::remember(Key key, std::shared_ptr<Template> form) {
  if (templates.size() >= sweepAt) {
    for (auto entry = templates.begin(); entry != templates.end(); ++entry)
      if (entry->second.use_count() == 1)
        templates.erase(entry);
    sweepAt = std::max(sweepAt, 2 * size_t(templates.size()));
  }
  templates[key] = std::move(form);
}

std::shared_ptr<Template> Reader::read(const Source &source, Extent extent,
                                       ArrayRef<Mention> mentions, Problems &problems) {
  Statement &statement = source.statement;
  SmallVector<Part, 4> parts;
  Offset from = statement.begin();
  for (auto &body : statement.bodies) {
    if (extent == Extent::Whole)
      break;
    parts.push_back({{from, body->range().begin}, body->startsWithLabel() ? "\n" : kStub});
    for (Statement *inner : body->statements)
      if (inner->kind == Kind::Label)
        parts.push_back({inner->range(), kStub});
    from = body->range().end;
  }
  parts.push_back({{from, statement.end()}, ""});

  std::optional<Key> key = keyOf(source, parts, mentions);
  if (!key)
    return nullptr;
  if (auto known = templates.find(*key); known != templates.end())
    return known->second;

  // An alias's address differs from one worker to the next, so the text names the activity.
  uint64_t identity = 0;
  for (const Part &part : parts)
    identity = identity * 31 + llvm::xxh3_64bits(slice(source.text, part.range));
  Activity activity("parse", identity, statement.range().size());
  SmallVector<Statement *> statements{&statement};
  if (extent == Extent::Whole) {
    statements.clear();
    statement.walk([&](Statement &inner) { statements.push_back(&inner); });
  }
  for (Statement *inner : statements)
    if (!isFitToParse(source, *inner, activity, problems))
      return nullptr;

  Snippet snippet(mlirContext, source.text, statement.range());
  bool mentionsForeign = fill(snippet, source, parts, mentions);
  llvm::SmallDenseSet<NameId> successors;
  for (Mention mention : mentions)
    if (mention.statement == &statement && mention.ref().sigil == '^' &&
        successors.insert(mention.ref().name).second)
      snippet.write(("\n" + slice(source.text, mention.range()) + ":").str());

  std::shared_ptr<Template> form;
  snippet.parseOps(source.defaultDialect, problems, [&](Snippet::Parsed parsed) {
    if (problems.empty() && !parsed.region.empty() && !parsed.region.front().empty())
      form = std::make_shared<Template>(parsed, source.text, mentions, statements);
  });
  explain(source, mentionsForeign, problems);
  if (form && extent == Extent::Shell &&
      form->stubCount !=
          llvm::count_if(parts, [](const Part &part) { return part.then == kStub; })) {
    problems.push_back({statement.nameRange(), "this op does not take these regions"});
    return nullptr;
  }
  if (form) {
    form->key = key->first;
    remember(*key, form);
  }
  return form;
}

Attribute Reader::readAlias(const Source &source, Problems &problems) {
  Statement &statement = source.statement;
  SmallVector<Mention> mentions;
  collectMentions(statement, Extent::Whole, mentions);
  Part part{statement.range(), ""};
  Activity activity("parse", llvm::xxh3_64bits(slice(source.text, part.range)), part.range.size());
  if (mentions.empty() || !keyOf(source, part, mentions) ||
      !isFitToParse(source, statement, activity, problems))
    return {};
  Snippet snippet(mlirContext, source.text, part.range);
  bool mentionsForeign = fill(snippet, source, part, mentions);
  Attribute value = snippet.parseAlias(slice(source.text, mentions[0].range()), problems);
  explain(source, mentionsForeign, problems);
  return value;
}

void Reader::readMetadata(const Source &source, Problems &problems) {
  constexpr Offset kBlobStart = sizeof("\"0x00000000") - 1;
  StringRef text = source.text.take_front(source.statement.end());
  // A context of its own keeps the blobs' names out of ours.
  MLIRContext scratch(mlirContext.getDialectRegistry(), MLIRContext::Threading::DISABLED);
  Snippet snippet(scratch, text, source.statement.range());
  Offset done = source.statement.begin();
  for (size_t at = done; (at = text.find('"', at)) != StringRef::npos;) {
    Offset end = stringEnd(text, at);
    if (text.substr(at + 1, 2) == "0x" && end - at > 2 * kBlobStart && text[end - 1] == '"') {
      snippet.copy({done, Offset(at + kBlobStart)});
      done = end - 1 - (end - at) % 2;
    }
    at = end;
  }
  snippet.copy({done, Offset(text.size())});
  Activity activity("parse metadata", source.statement.range().size());
  if (isFitToParse(source, source.statement, activity, problems))
    snippet.parseFile(problems);
  // A foreign dialect may keep resources of its own.
  llvm::erase_if(problems, [](const Problem &problem) {
    return StringRef(problem.message).ends_with("is unknown");
  });
}

Type Reader::readType(const Source &source, Offset offset) {
  StringRef text = source.text.take_front(source.statement.end());
  Offset end = charAt(text, offset) == '(' ? lineEnd(text, offset) : tokenAt(text, offset).end;
  if (charAt(text, end) == '<')
    end = groupEnd(text, end);
  Part part{{offset, end}, ""};
  SmallVector<Mention> mentions;
  Statement &statement = source.statement;
  auto *ref = llvm::partition_point(statement.refs,
                                    [&](Ref r) { return statement.begin() + r.offset < offset; });
  for (; ref != statement.refs.end() && statement.begin() + ref->offset < end; ++ref)
    mentions.push_back({&statement, unsigned(ref - statement.refs.begin())});
  Activity activity("parse type", llvm::xxh3_64bits(slice(text, part.range)));
  if (activity.isQuarantined())
    return {};
  Snippet snippet(mlirContext, text, part.range);
  fill(snippet, source, part, mentions);
  return snippet.parseLeadingType();
}

} // namespace tlsp
