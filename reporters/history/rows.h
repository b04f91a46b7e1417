#pragma once

// The rows of a period as compressed pages. Each page is gzipped JSON: see docs/objects.md.
// Only one page is ever decoded at a time.

#include <functional>

#include "accounting/history/pages.h"
#include "accounting/history/record.h"

namespace nodeledger::history {

// Gives rows in the order of their keys, and then nothing.
using RowSource = std::function<std::optional<Row>()>;

// `pages` must outlive the source, which throws FieldError if they are damaged.
RowSource RowsOf(const Pages& pages);

// Throws FieldError unless the bytes are whole. This is much quicker than reading the rows.
void CheckPacking(const std::string& packed);

// The rows of `base`, with `more` added to them. The same rows always give the same edition and the same page breaks.
Pages WithRows(const Pages& base, const RowSource& more);

}  // namespace nodeledger::history
