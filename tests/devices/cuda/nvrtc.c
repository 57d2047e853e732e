/* The stand-in's libnvrtc, defined against NVRTC's own header. It compiles for the host, trapping any misaligned
 * access. */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No real NVRTC has this minor version, so the kernel cache never confuses the two. */
enum { MINOR = 99 };

struct _nvrtcProgram { /* NOLINT(bugprone-reserved-identifier): NVRTC's own name */
  char source[32], object[40];
  size_t size;
};

nvrtcResult nvrtcVersion(int *major, int *minor) { return *major = 13, *minor = MINOR, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return *count = 1, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int *architectures) { return *architectures = 75, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) { return *size = 1, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log) { return *log = 0, NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *made, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
  nvrtcProgram program = *made = malloc(sizeof *program);
  *program = (struct _nvrtcProgram){"/tmp/stand-in-XXXXXX"};
  FILE *file = fdopen(mkstemp(program->source), "w");
  if (!file) return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
  snprintf(program->object, sizeof program->object, "%s.so", program->source);
  fputs(source, file);
  return fclose(file) ? NVRTC_ERROR_PROGRAM_CREATION_FAILURE : NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  char command[4096];
  struct stat facts;
  if (!count || strcmp(options[0], "--gpu-architecture=sm_75") != 0) return NVRTC_ERROR_INVALID_OPTION;
  snprintf(command, sizeof command,
           "c++ -x c++ -w -shared -fPIC -ffp-contract=off -fsanitize=alignment -fsanitize-undefined-trap-on-error "
           "-DKERNEL_FILE='\"%s\"' '" DIALECT "' -o %s",
           program->source, program->object);
  /* NOLINTNEXTLINE(bugprone-command-processor): the command holds no text of a user's */
  if (system(command) || stat(program->object, &facts)) return NVRTC_ERROR_COMPILATION;
  program->size = (size_t)facts.st_size;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  *size = sizeof program->size + program->size;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  FILE *file = fopen(program->object, "rb");
  if (!file) return NVRTC_ERROR_INVALID_PROGRAM;
  memcpy(cubin, &program->size, sizeof program->size);
  size_t read = fread(cubin + sizeof program->size, program->size, 1, file);
  return !fclose(file) && read ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  unlink((*program)->source);
  unlink((*program)->object);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}
