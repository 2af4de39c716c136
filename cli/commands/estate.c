/* The commands that empty, forget and mirror whole items. */
#include "cli/command.h"
#include "cli/terminal.h"
#include "driver/weaver.h"

static bool print_dry_run(struct buffer *output, const json_t *report)
{
    bool dry_run = json_is_true(json_object_get(report, "dry_run"));
    buffer_add(output, dry_run ? "\nNothing was changed.\n" : "");
    return dry_run;
}

static void print_wipe(struct buffer *output, const json_t *report)
{
    const json_t *item;
    buffer_add(output, print_dry_run(output, report) ? "" : "\n");
    FOR_JSON(item, json_object_get(report, "items")) {
        buffer_format(output, "  %-11s%s\n", report_text(item, "outcome"),
                      report_text(item, "target"));
    }
}

static void print_unbind(struct buffer *output, const json_t *report)
{
    const json_t *target;
    print_dry_run(output, report);
    FOR_JSON(target, json_object_get(report, "unbound")) {
        BUFFER_ADD(output, target_index ? "" : "\n", "  unbound  ", json_string_value(target),
                   "\n");
    }
}

static void print_mirror(struct buffer *output, const json_t *report)
{
    const json_t *item;
    if (print_dry_run(output, report)) {
        return;
    }
    BUFFER_ADD(output, "\nmirror ", report_text(report, "status"), "\n");
    FOR_JSON(item, json_object_get(report, "items")) {
        const json_t *outcome =
            json_object_get(json_object_get(report, "mirrored"), json_string_value(item));
        buffer_format(output, "  %3lld borrowed by %s\n",
                      (long long)report_number(outcome, "objects"), report_text(outcome, "target"));
    }
}

const struct command wipe_command = {
    .name = "wipe",
    .summary = "Empty targets, or the whole estate and its catalogue",
    .arguments = "[TARGETS]",
    .options =
        "unbind catalogue-action preserve-data-source dry-run yes concurrency " ESTATE_OPTIONS,
    .example = "weaver wipe Warehouse/Sales --dry-run",
    .runs_actions = true,
    .run = weaver_wipe,
    .print = print_wipe,
};

const struct command unbind_command = {
    .name = "unbind",
    .summary = "Remove targets from the catalogue, leaving their data",
    .arguments = "TARGET [TARGETS]",
    .options = "dry-run yes " ESTATE_OPTIONS,
    .example = "weaver unbind Warehouse/Sales",
    .runs_actions = true,
    .run = weaver_unbind,
    .print = print_unbind,
};

const struct command mirror_command = {
    .name = "mirror",
    .summary = "Fork a catalogue, with items that borrow its data until they change",
    .arguments = "",
    .options = "mirror item:mirror no-item dry-run yes concurrency " ESTATE_OPTIONS,
    .example = "weaver mirror --catalogue Warehouse/Dev --item Warehouse/Sales=Warehouse/SalesDev",
    .runs_actions = true,
    .run = weaver_mirror,
    .print = print_mirror,
};
