#include "reporters/report/page.h"

#include "page_texts.h"

namespace nodeledger::report {
namespace {

void ReplaceTag(std::string& page, std::string_view tag, const std::string& element) {
  page.replace(page.find(tag), tag.size(), element);
}

// In JSON, a "<" can only be inside a string. Without one, no text can end the script element.
std::string AsScriptData(const std::string& json) {
  std::string data;
  data.reserve(json.size());
  for (const char c : json) {
    if (c == '<') {
      data += "\\u003c";
    } else {
      data += c;
    }
  }
  return data;
}

}  // namespace

std::string RenderPage(Content content) {
  if (!content.ns.empty()) KeepToNamespace(content);
  std::string page(kPageHtml);
  ReplaceTag(page, R"(<link rel="stylesheet" href="page.css">)", "<style>\n" + std::string(kPageCss) + "</style>");
  ReplaceTag(page, R"(<script src="page.js"></script>)",
             R"(<script type="application/json" id="data">)" + AsScriptData(ContentJson(content).Compact()) +
                 "</script>\n<script>\n" + std::string(kPageJs) + "</script>");
  return page;
}

}  // namespace nodeledger::report
