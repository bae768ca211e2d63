// The statements of a text that is no document, such as an op that was just printed.
#pragma once

#include "analysis/syntax/Scanner.h"

namespace tlsp {

class Fragment {
public:
  Fragment(StatementPool &pool, StringRef text) : pool(pool), root(pool.create()) {
    root->kind = Statement::Kind::Section;
    StatementPool::place(*root, {0, Offset(text.size())});
    Body &body = *root->bodies.emplace_back(std::make_unique<Body>());
    body.owner = root;
    body.inside = root->range();
    Scanner(text, pool).scan(body, 0, body.statements);
  }
  ~Fragment() { pool.destroy(root); }
  Fragment(const Fragment &) = delete;
  Fragment &operator=(const Fragment &) = delete;

  ArrayRef<Statement *> statements() const { return root->bodies[0]->statements; }

private:
  StatementPool &pool;
  Statement *root;
};

} // namespace tlsp
