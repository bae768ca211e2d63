// Uses the wait for the first file to load the common dialects and page their code in.
#pragma once

#include "server/lsp/Features.h"

namespace tlsp {

void warmUp(Reader &reader, Engine &engine);

} // namespace tlsp
