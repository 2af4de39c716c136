/* weaver doctor. */
#include "cli/command.h"
#include "driver/weaver.h"

static void print_checks(struct buffer *output, const json_t *report)
{
    size_t index;
    json_t *check;
    json_array_foreach(json_object_get(report, "checks"), index, check)
    {
        const char *name, *status, *detail;
        const char *remedy = json_string_value(json_object_get(check, "remedy"));
        json_unpack(check, "{ss ss ss}", "name", &name, "status", &status, "detail", &detail);
        const char *via = json_string_value(json_object_get(check, "via"));
        buffer_format(output, "%-21s%-12s%s%s%s\n", name, status, via ? via : "", via ? ": " : "",
                      detail);
        if (remedy) {
            BUFFER_ADD(output, "  ", remedy, "\n");
        }
    }
}

static bool has_failed_check(const json_t *report)
{
    return json_is_false(json_object_get(report, "succeeded"));
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check sign-in, Fabric and the engines, and say how to fix them",
    .arguments = "",
    .options = "workspace environment semantic-model:probe",
    .example = "weaver doctor --workspace Sales",
    .runs_actions = true,
    .run = weaver_doctor,
    .print = print_checks,
    .has_findings = has_failed_check,
};
