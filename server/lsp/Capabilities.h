// What the server tells a client that it can do.
#pragma once

#include "server/lsp/Client.h"

namespace tlsp {

/// The result of `initialize`.
Json describeServer(const Client &client);

/// The result of `tensorLsp/rules`.
Json describeRules();

} // namespace tlsp
