/* The part of the CUDA runtime that the plug-in uses, so that it builds against the double without a toolkit.
 * Where there is one, the same code is also compiled against the real header. */
#pragma once

#include <stddef.h>

#define CUDART_VERSION 12000

typedef enum
{
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorECCUncorrectable = 214,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchTimeout = 702,
  cudaErrorPeerAccessAlreadyEnabled = 704,
  cudaErrorAssert = 710,
  cudaErrorTooManyPeers = 711,
  cudaErrorHardwareStackError = 714,
  cudaErrorLaunchFailure = 719,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorUnknown = 999,
} cudaError_t;

enum cudaMemcpyKind
{
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
};

enum cudaDeviceAttr
{
  cudaDevAttrComputeCapabilityMajor = 75,
};

enum cudaStreamCaptureMode
{
  cudaStreamCaptureModeThreadLocal = 1,
};

#define cudaDeviceScheduleYield 2u
#define cudaStreamNonBlocking 1u
#define cudaEventDefault 0u
#define cudaEventDisableTiming 2u
#define cudaHostAllocPortable 1u

typedef struct PvDoubleStream *cudaStream_t;
typedef struct PvDoubleEvent *cudaEvent_t;
typedef struct PvDoubleGraph *cudaGraph_t;
typedef struct PvDoubleGraphExec *cudaGraphExec_t;

typedef struct
{
  unsigned x, y, z;
} dim3;

struct cudaDeviceProp
{
  char name[256];
  size_t totalGlobalMem;
  int major;
  int minor;
};

const char *cudaGetErrorString (cudaError_t status);
cudaError_t cudaGetLastError (void);
cudaError_t cudaDriverGetVersion (int *version);
cudaError_t cudaGetDeviceCount (int *count);
cudaError_t cudaGetDeviceProperties (struct cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute (int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaSetDevice (int device);
cudaError_t cudaSetDeviceFlags (unsigned flags);
cudaError_t cudaDeviceCanAccessPeer (int *can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess (int peer, unsigned flags);

cudaError_t cudaMalloc (void **block, size_t size);
cudaError_t cudaFree (void *block);
cudaError_t cudaHostAlloc (void **block, size_t size, unsigned flags);
cudaError_t cudaFreeHost (void *block);
cudaError_t cudaMemcpyAsync (void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                             cudaStream_t stream);
cudaError_t cudaMemcpyPeerAsync (void *to, int to_device, const void *from, int from_device, size_t size,
                                 cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags (cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy (cudaStream_t stream);
cudaError_t cudaStreamSynchronize (cudaStream_t stream);
cudaError_t cudaStreamWaitEvent (cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags (cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy (cudaEvent_t event);
cudaError_t cudaEventRecord (cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventElapsedTime (float *milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaLaunchKernel (const void *kernel, dim3 grid, dim3 block, void **parameters, size_t shared,
                              cudaStream_t stream);

cudaError_t cudaStreamBeginCapture (cudaStream_t stream, enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture (cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cudaGraphDestroy (cudaGraph_t graph);
cudaError_t cudaGraphInstantiateWithFlags (cudaGraphExec_t *executable, cudaGraph_t graph,
                                           unsigned long long flags);
cudaError_t cudaGraphExecDestroy (cudaGraphExec_t executable);
cudaError_t cudaGraphLaunch (cudaGraphExec_t executable, cudaStream_t stream);
