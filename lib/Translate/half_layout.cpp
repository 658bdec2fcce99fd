// A struct of built-in types is laid out as C does it. With a class among them it is laid out as
// C++ does it, which differs in two ways.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>

#include "bangcc/Frontend/float16.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// Whether it is a POD only until it is translated.
bool losesPodLayout(QualType type, const ASTContext& context) {
  const QualType element = context.getBaseElementType(type);
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (record == nullptr) return bangcc::isFloat16(element);
  return record->isPOD() && llvm::any_of(record->fields(), [&](const FieldDecl* field) {
    return losesPodLayout(field->getType(), context);
  });
}

// The attribute of a struct packs only PODs and packed classes. That of a field packs anything.
void packFields(const CXXRecordDecl& record, Edits& edits) {
  for (const FieldDecl* field : record.fields()) {
    const ASTContext& context = record.getASTContext();
    if (!context.getBaseElementType(field->getType())->isRecordType() ||
        !losesPodLayout(field->getType(), context))
      continue;
    if (field->isAnonymousStructOrUnion()) {
      edits.insertAfter(field->getType()->getAsRecordDecl()->getBraceRange().getEnd(),
                        " BANGCC_PACKED");
      packFields(*field->getType()->getAsCXXRecordDecl(), edits);
    } else {
      edits.insertBefore(field->getInnerLocStart(), "BANGCC_PACKED ");
    }
  }
}

// Later fields would move into the padding at its end, unless that belongs to it.
void claimTailPadding(QualType type, const ASTContext& context, Edits& edits) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !losesPodLayout(type, context) || !isUserCode(*record)) return;
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  std::uint64_t usedBits = 0;
  for (const FieldDecl* field : record->fields()) {
    usedBits =
        std::max(usedBits, layout.getFieldOffset(field->getFieldIndex()) +
                               (field->isBitField() ? field->getBitWidthValue()
                                                    : context.getTypeSize(field->getType())));
  }
  if (context.toBits(layout.getSize()) - usedBits < context.getCharWidth()) return;

  // One text serves all instantiations, so it says what decides the alignment, not what that is.
  const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
  std::string text;
  CharUnits widest = CharUnits::One();
  for (const FieldDecl* field : record->fields()) {
    if (pattern == nullptr || field->getName().empty() || field->isBitField()) continue;
    text += fmt::format("BANGCC_PAD_TO(alignof(decltype({}))) ", field->getName().str());
    widest = std::max(widest, context.getTypeAlignInChars(field->getType()));
  }
  if (widest != layout.getAlignment())
    text = fmt::format("BANGCC_PAD_TO({}) ", layout.getAlignment().getQuantity());
  edits.insertBefore((pattern != nullptr ? pattern : record)->getBraceRange().getEnd(), text);
}

}  // namespace

void rewriteHalfLayout(const Program& program, Edits& edits) {
  for (const CXXRecordDecl* record : program.records) {
    if (record->isDependentContext()) continue;
    if (record->hasAttr<PackedAttr>()) packFields(*record, edits);
    for (const CXXBaseSpecifier& base : record->bases())
      claimTailPadding(base.getType(), program.context, edits);
    for (const FieldDecl* field : record->fields()) {
      if (field->hasAttr<NoUniqueAddressAttr>())
        claimTailPadding(field->getType(), program.context, edits);
    }
  }
}

}  // namespace bangcc
