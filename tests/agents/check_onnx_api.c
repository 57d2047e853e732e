/* Compiles only if each place and constant that Simul declares is ONNX Runtime's own. Without its header, this skips.
 */
#include "agents/networks/onnx_api.h"

#if __has_include(<onnxruntime_c_api.h>)
#include <onnxruntime_c_api.h>

#define X(place, name, result, parameters) static_assert(offsetof(OrtApi, name) == (place) * sizeof(void *));
SIM_ORT_CALLS(X)
#define SAME(ours, theirs) static_assert((int)(ours) == (int)(theirs))
SAME(SIM_ORT_LOG_FATAL, ORT_LOGGING_LEVEL_FATAL);
SAME(SIM_ORT_F32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
SAME(SIM_ORT_F16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16);
SAME(SIM_ORT_U8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8);
SAME(SIM_ORT_BOOL, ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL);

int main(void) { return ORT_API_VERSION < SIM_ORT_VERSION; }
#else
int main(void) { return 77; }
#endif
