/* The calls of CNRT 6.14.1 that bangcc does not have, and the types that only they take. */
#ifndef BANGCC_CNRT_UNIMPLEMENTED_H
#define BANGCC_CNRT_UNIMPLEMENTED_H

#include "cnrt_types.h"
#include "unimplemented.h"

typedef struct CNtaskTopoEntity_st* cnrtTaskTopoEntity_t;
typedef struct CNuserObject_st* cnrtUserObject_t;
typedef struct CNmemoryPool_st* cnrtMemPool_t;
typedef void* cnrtIpcMemHandle;
typedef struct cnrtIpcNotifierHandle_st {
  uint64_t res[8];
} cnrtIpcNotifierHandle;

/* NOLINTNEXTLINE(performance-enum-size): C has no narrow enums */
typedef enum { CNRT_FLUSH_CACHE = 1, CNRT_INVALID_CACHE = 2 } cnrtCacheOps_t;

#if __has_attribute(__unavailable__)
__attribute__((
    __unavailable__("bangcc does not implement task graphs"))) typedef int cnrtHostNodeParams_t,
    cnrtKernelNodeParams_t, cnrtMemsetParams_t, cnrtTaskTopoNodeType_t,
    cnrtTaskTopoEntityUpdateResult_t;
__attribute__((
    __unavailable__("bangcc does not implement memory pools"))) typedef int cnrtMemPoolProps_t,
    cnrtMemPoolAttr_t, cnrtMemLocation_t;
#endif

#define BANGCC_NO(name) BANGCC_LINK_ERROR(cnrtRet_t, name)

/* clang-format off */
/* Sharing between processes, and mapping device memory into the host's. */
BANGCC_NO(cnrtAcquireMemHandle) BANGCC_NO(cnrtMapMemHandle) BANGCC_NO(cnrtUnMapMemHandle)
BANGCC_NO(cnrtIpcGetNotifierHandle) BANGCC_NO(cnrtIpcOpenNotifierHandle) BANGCC_NO(cnrtMmap)
BANGCC_NO(cnrtMmapCached) BANGCC_NO(cnrtMunmap) BANGCC_NO(cnrtMcacheOperation)

/* Memory pools. */
BANGCC_NO(cnrtDeviceGetDefaultMemPool) BANGCC_NO(cnrtDeviceGetMemPool)
BANGCC_NO(cnrtDeviceSetMemPool) BANGCC_NO(cnrtMemAllocFromPoolAsync) BANGCC_NO(cnrtMemPoolCreate)
BANGCC_NO(cnrtMemPoolDestroy) BANGCC_NO(cnrtMemPoolGetAccess) BANGCC_NO(cnrtMemPoolGetAttribute)
BANGCC_NO(cnrtMemPoolSetAttribute) BANGCC_NO(cnrtMemPoolTrimTo)

/* The layout that it makes is not published. */
BANGCC_NO(cnrtFilterReshape)

/* Queues do not keep their priority. */
BANGCC_NO(cnrtQueueGetPriority)

/* Task graphs. */
BANGCC_NO(cnrtQueueBeginCapture) BANGCC_NO(cnrtQueueEndCapture)
BANGCC_NO(cnrtQueueUpdateCaptureDependencies) BANGCC_NO(cnrtUserObjectCreate)
BANGCC_NO(cnrtUserObjectAcquire) BANGCC_NO(cnrtUserObjectRelease) BANGCC_NO(cnrtTaskTopoCreate)
BANGCC_NO(cnrtTaskTopoDestroy) BANGCC_NO(cnrtTaskTopoClone) BANGCC_NO(cnrtTaskTopoNodeFindInClone)
BANGCC_NO(cnrtTaskTopoDestroyNode) BANGCC_NO(cnrtTaskTopoGetEdges) BANGCC_NO(cnrtTaskTopoGetNodes)
BANGCC_NO(cnrtTaskTopoGetRootNodes) BANGCC_NO(cnrtTaskTopoAddDependencies)
BANGCC_NO(cnrtTaskTopoRemoveDependencies) BANGCC_NO(cnrtTaskTopoNodeGetDependencies)
BANGCC_NO(cnrtTaskTopoNodeGetDependentNodes) BANGCC_NO(cnrtTaskTopoAcquireUserObject)
BANGCC_NO(cnrtTaskTopoReleaseUserObject) BANGCC_NO(cnrtTaskTopoAddEmptyNode)
BANGCC_NO(cnrtTaskTopoAddHostNode) BANGCC_NO(cnrtTaskTopoHostNodeGetParams)
BANGCC_NO(cnrtTaskTopoHostNodeSetParams) BANGCC_NO(cnrtTaskTopoEntityHostNodeSetParams)
BANGCC_NO(cnrtTaskTopoAddKernelNode) BANGCC_NO(cnrtTaskTopoKernelNodeGetParams)
BANGCC_NO(cnrtTaskTopoKernelNodeSetParams) BANGCC_NO(cnrtTaskTopoEntityKernelNodeSetParams)
BANGCC_NO(cnrtTaskTopoAddMemcpyNode) BANGCC_NO(cnrtTaskTopoMemcpyNodeGetParams)
BANGCC_NO(cnrtTaskTopoMemcpyNodeSetParams) BANGCC_NO(cnrtTaskTopoEntityMemcpyNodeSetParams)
BANGCC_NO(cnrtTaskTopoAddMemsetNode) BANGCC_NO(cnrtTaskTopoMemsetNodeGetParams)
BANGCC_NO(cnrtTaskTopoMemsetNodeSetParams) BANGCC_NO(cnrtTaskTopoEntityMemsetNodeSetParams)
BANGCC_NO(cnrtTaskTopoAddChildTopoNode) BANGCC_NO(cnrtTaskTopoChildTopoNodeGetTopo)
BANGCC_NO(cnrtTaskTopoEntityChildTopoNodeSetParams) BANGCC_NO(cnrtTaskTopoAddNotifierPlaceNode)
BANGCC_NO(cnrtTaskTopoNotifierPlaceNodeGetNotifier)
BANGCC_NO(cnrtTaskTopoNotifierPlaceNodeSetNotifier)
BANGCC_NO(cnrtTaskTopoEntityNotifierPlaceNodeSetNotifier) BANGCC_NO(cnrtTaskTopoAddNotifierWaitNode)
BANGCC_NO(cnrtTaskTopoNotifierWaitNodeGetNotifier)
BANGCC_NO(cnrtTaskTopoNotifierWaitNodeSetNotifier)
BANGCC_NO(cnrtTaskTopoEntityNotifierWaitNodeSetNotifier) BANGCC_NO(cnrtTaskTopoInstantiate)
BANGCC_NO(cnrtTaskTopoEntityDestroy) BANGCC_NO(cnrtTaskTopoEntityInvoke)
BANGCC_NO(cnrtTaskTopoNodeGetType) BANGCC_NO(cnrtTaskTopoDebugDotPrint)
BANGCC_NO(cnrtTaskTopoKernelNodeGetAttribute) BANGCC_NO(cnrtTaskTopoKernelNodeSetAttribute)
BANGCC_NO(cnrtTaskTopoKernelNodeCopyAttributes) BANGCC_NO(cnrtTaskTopoEntityUpdate)
BANGCC_NO(cnrtTaskTopoUpload)
/* clang-format on */

#undef BANGCC_NO

#endif
