#include "bangcc/Frontend/unimplemented.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include "bangcc/Frontend/call_graph.h"
#include "bangcc/Frontend/qualifiers.h"

namespace bangcc {
namespace {

using namespace clang;

constexpr const char* unimplementedMark = "bangcc_unimplemented";

bool isCalled(const Sema& sema, SourceLocation name) {
  const SourceManager& sources = sema.getSourceManager();
  const SourceLocation spelled = sources.getSpellingLoc(name);
  // A name made by ## has nothing after it to look at.
  if (sources.isWrittenInScratchSpace(spelled)) return true;
  const std::optional<Token> next = Lexer::findNextToken(spelled, sources, sema.getLangOpts());
  return next && next->is(tok::l_paren);
}

}  // namespace

bool UnimplementedIntrinsics::LookupUnqualified(LookupResult& result, Scope* /*scope*/) {
  const Sema& sema = result.getSema();
  const IdentifierInfo* name = result.getLookupName().getAsIdentifierInfo();
  if (name == nullptr || result.isForRedeclaration() ||
      result.getLookupKind() != Sema::LookupOrdinaryName) {
    return false;
  }
  // The call graph is not known yet.
  const FunctionDecl* caller = sema.getCurFunctionDecl();
  if (caller == nullptr || isSurelyHost(*caller) || !isUserCode(*caller) ||
      !isCalled(sema, result.getNameLoc()))
    return false;

  ASTContext& context = sema.getASTContext();
  if (name->isStr("min") || name->isStr("max")) {
    const auto* own = context.getTranslationUnitDecl()
                          ->lookup(&context.Idents.get("bangcc"))
                          .find_first<NamespaceDecl>();
    result.addDecl(own->lookup(name).front());
    result.resolveKind();
    return true;
  }
  if (!name->getName().starts_with("__") || !hasDeviceQualifier(*caller)) return false;

  FunctionProtoType::ExtProtoInfo anyArguments;
  anyArguments.Variadic = true;
  const QualType type = context.getFunctionType(context.IntTy, {}, anyArguments);
  auto* function = FunctionDecl::Create(context, context.getTranslationUnitDecl(),
                                        result.getNameLoc(), result.getNameLoc(), name, type,
                                        context.getTrivialTypeSourceInfo(type), SC_None);
  function->setImplicit();
  function->addAttr(AnnotateAttr::CreateImplicit(context, unimplementedMark, nullptr, 0));
  result.addDecl(function);
  if (!llvm::is_contained(names_, name->getName())) names_.push_back(name->getName().str());
  return true;
}

bool isUnimplemented(const FunctionDecl& function) {
  const auto* mark = function.getAttr<AnnotateAttr>();
  return mark != nullptr && mark->getAnnotation() == unimplementedMark;
}

}  // namespace bangcc
