// A document that the editor has open, and what has been published about it.
#pragma once

#include "server/Config.h"
#include "server/lsp/Survey.h"
#include "server/wire/Positions.h"

namespace tlsp {

class OpenFile {
public:
  OpenFile(Reader &reader, std::string uri, Encoding encoding)
      : uri(std::move(uri)), reader(reader), encoding(encoding) {}

  /// Null while the text is set aside.
  Document *document() { return analysed ? &*analysed : nullptr; }
  Positions positions() const { return {analysed ? analysed->text() : aside, encoding}; }

  /// With a `fate`, this version has killed a worker, and it is set aside until it changes.
  void open(StringRef text, StringRef fate);
  void edit(const Edit &edit);
  /// Call when the statements were replaced though the text is the same.
  void forgetStatements();
  /// The user is at work here. Moves the published suggestions along if they are too far away.
  void visit(Offset offset);
  /// Reads the configuration file again and lays `settings` over it.
  void configure(const Json &settings);

  /// Whether there are suggestions still to be found.
  bool hasWork() const { return analysed && (!surveyed || (wantsAll && !(all && all->isDone()))); }
  /// Does a little of that.
  void work(Engine &engine);
  /// Every suggestion in the file; null until `work` has found them, which it then starts to do.
  const std::vector<Suggestion> *allSuggestions();

  /// The parameters of `publishDiagnostics`, as JSON.
  std::string diagnostics();
  /// The parameters of `tensorLsp/status`.
  Json status() const;

  const std::string uri;
  Json version;
  Config config;
  bool needsPublishing = false, needsStatus = false;

private:
  struct Published {
    Range name, header;
    /// The diagnostic's members after its range.
    std::string rest;
    bool operator==(const Published &) const = default;
  };
  void adopt(Survey &survey);

  Reader &reader;
  Encoding encoding;
  std::optional<Document> analysed;
  /// A text that is not analysed, and why.
  Text aside;
  std::string reason;

  std::optional<Survey> near, all;
  bool surveyed = false, wantsAll = false;
  Offset focus = 0;
  std::vector<Published> published;
  /// The part of the text that `published` is complete for, unless that is all of it.
  std::optional<Range> window;
};

} // namespace tlsp
