// Each file's device code is its own. The linker must not swap in another file's copy of a
// function, which would use that file's on-chip variables, or would not be translated at all.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "bangcc/Frontend/qualifiers.h"
#include "bangcc/Translate/rewrites.h"

namespace bangcc {
namespace {

using namespace clang;

// The function as it is first written.
const FunctionDecl& firstSpelling(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern(false);
  return *(pattern != nullptr ? pattern : &function)->getFirstDecl();
}

// extern "C" void f();
const LinkageSpecDecl* bareLinkageOf(const FunctionDecl& function) {
  const auto* linkage = dyn_cast<LinkageSpecDecl>(function.getLexicalDeclContext());
  return linkage != nullptr && !linkage->hasBraces() ? linkage : nullptr;
}

bool canBeMadeStatic(const FunctionDecl& first) {
  return first.getStorageClass() == SC_None && !isa<CXXMethodDecl>(first) &&
         first.getLexicalDeclContext()->getRedeclContext()->isFileContext() &&
         (first.isDefined() || first.isTemplated());
}

bool isExplicitInstantiation(const FunctionDecl& function) {
  return isTemplateExplicitInstantiationOrSpecialization(
             function.getTemplateSpecializationKind()) &&
         function.isTemplateInstantiation();
}

bool namesOnChipAtFileScope(const Stmt& statement) {
  const auto* variable = dyn_cast_or_null<VarDecl>(namedBy(statement));
  return variable != nullptr && variable->isFileVarDecl() && onChipSpace(*variable);
}

bool declaresStatic(const CallGraph::Statement& statement) {
  const auto* declarations = dyn_cast<DeclStmt>(statement.node);
  return declarations != nullptr && llvm::any_of(declarations->decls(), [](const Decl* each) {
    const auto* variable = dyn_cast<VarDecl>(each);
    return variable != nullptr && variable->isStaticLocal() && !onChipSpace(*variable);
  });
}

class Rewriter {
 public:
  Rewriter(const Program& program, Edits& edits) : program_(program), edits_(edits) {
    for (const FunctionDecl* function : program.functions) {
      if (isExplicitInstantiation(*function)) exported_.insert(&firstSpelling(*function));
    }
  }

  void keepLocal(const FunctionDecl& function) {
    if (isKernel(function) || !function.isExternallyVisible()) return;
    if (!isUserCode(function) || !function.isUserProvided()) {
      keepClassesLocal(function);
      return;
    }
    const FunctionDecl& first = firstSpelling(function);
    const auto* method = dyn_cast<CXXMethodDecl>(&first);
    if (!isUserCode(first) || (method != nullptr && method->getParent()->isLambda())) return;
    if (isDeviceOnlyFunction(function)) {
      // GCC does not pass a method's tag on to an explicit specialisation.
      if (method != nullptr && function.getPrimaryTemplate() != nullptr &&
          !function.isTemplateInstantiation())
        edits_.insertBefore(function.getInnerLocStart(), "BANGCC_FILE_LOCAL ");
      makeStaticOrTag(function, first);
    } else if (function.isInlined() || function.isTemplateInstantiation()) {
      // The host must still share its symbol or its static variables with other files.
      const bool isShared =
          function.isExternC() || exported_.contains(&first) ||
          llvm::any_of(program_.calls.nodeOf(function).statements, declaresStatic);
      if (isShared) {
        mark(first, "BANGCC_INLINED ");
      } else if (first.getDescribedFunctionTemplate() != nullptr ||
                 first.getPrimaryTemplate() != nullptr) {
        makeStaticOrTag(function, first);  // GCC drops the tag of a free template
      } else {
        mark(first, "BANGCC_FILE_LOCAL ");
      }
    }
  }

 private:
  void mark(const FunctionDecl& first, const char* macro) {
    // An explicit specialisation has the attributes of its template.
    if (const FunctionTemplateDecl* generic = first.getPrimaryTemplate()) {
      mark(firstSpelling(*generic->getTemplatedDecl()), macro);
    } else if (const FunctionDecl* member = first.getInstantiatedFromMemberFunction()) {
      mark(firstSpelling(*member), macro);
    } else if (isUserCode(first)) {
      edits_.insertBefore(first.getInnerLocStart(), macro);
    }
  }

  void makeStaticOrTag(const FunctionDecl& function, const FunctionDecl& first) {
    if (const FunctionTemplateDecl* generic = first.getPrimaryTemplate()) {
      makeStaticOrTag(function, firstSpelling(*generic->getTemplatedDecl()));
    } else if (!canBeMadeStatic(first)) {
      if (!function.isExternC()) mark(first, "BANGCC_FILE_LOCAL ");
    } else if (isUserCode(first)) {
      edits_.insertBefore(first.getInnerLocStart(), "static ");
      for (const FunctionDecl* declaration : first.redecls()) {
        if (const LinkageSpecDecl* linkage = bareLinkageOf(*declaration))
          edits_.replace({linkage->getExternLoc(), linkage->getLocation()}, "");
      }
    }
  }

  // A library's template or an implicit method has no text to mark, but its symbol names the
  // classes that it works on. That changes the symbols of the host's functions too, so it is a last
  // resort.
  void keepClassesLocal(const FunctionDecl& function) {
    std::vector<const FunctionDecl*> users;
    if (isUserCode(function)) users.push_back(&function);
    for (const CallGraph::Call& call : program_.calls.nodeOf(function).calls) {
      if (!isUserCode(function) && isUserCode(*call.callee)) users.push_back(call.callee);
    }
    for (const FunctionDecl* user : users) {
      if (!program_.calls.reaches(*user, namesOnChipAtFileScope)) continue;
      if (const auto* method = dyn_cast<CXXMethodDecl>(user)) {
        markClass(method->getParent());
        continue;
      }
      for (const ParmVarDecl* parameter : user->parameters())
        markClass(parameter->getType().getNonReferenceType()->getAsCXXRecordDecl());
    }
  }

  void markClass(const CXXRecordDecl* record) {
    if (record == nullptr || record->isLambda() || !isUserCode(*record)) return;
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record))
      record = instance->getSpecializedTemplate()->getTemplatedDecl();
    if (const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern()) record = pattern;
    edits_.insertAfter(record->getCanonicalDecl()->getInnerLocStart(), " BANGCC_FILE_LOCAL ");
  }

  const Program& program_;
  Edits& edits_;
  llvm::DenseSet<const FunctionDecl*> exported_;
};

}  // namespace

void rewriteLinkage(const Program& program, Edits& edits) {
  Rewriter rewriter(program, edits);
  for (const FunctionDecl* function : program.deviceFunctions) rewriter.keepLocal(*function);
}

}  // namespace bangcc
