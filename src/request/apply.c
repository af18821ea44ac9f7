/* Turns a request's fields into the settings of its sampler and its stop matcher. */
#include "request/request.h"

#include "sampler.h"
#include "stop/stop.h"

#include <stdlib.h>
#include <string.h>

/* Passes on the sampler's verdict, under the body's name for the field if that is another. */
static sampling_status blame_field(sampling_request *request, const struct field *field,
                                   sampling_status status)
{
    if (status == SAMPLING_OK)
        return status;
    const char *message = sampling_sampler_error(request->sampler);
    size_t size = strlen(field->name);
    if (strncmp(message, field->name, size) == 0 && message[size] == ' ')
        return FAIL(&request->error, status, "%s", message);
    return FAIL(&request->error, status, "%s: %s", field->name, message);
}

static double current_setting(const sampling_request *request, sampling_setting setting)
{
    return setting_number(&request->sampler->settings, setting);
}

static sampling_status set_from_field(sampling_sampler *sampler, const struct field *field)
{
    const struct field_value *value = &field->value;
    sampling_setting setting = (sampling_setting)field->target;
    const struct setting_row *row = setting_row(setting);
    if (holds_number(row))
        return sampling_set(sampler, setting, value->number);
    if (holds_list(row)) {
        struct list_input list = field_list(field);
        return sampler_set_list(sampler, setting, &list);
    }
    return value->number == -1 ? sampler_unset_seed(sampler)
                               : sampler_set_whole(sampler, setting, value->bits);
}

static sampling_status apply_setting_field(sampling_request *request, int setting)
{
    const struct field *field = request_field(request, setting);
    return field ? blame_field(request, field, set_from_field(request->sampler, field))
                 : SAMPLING_OK;
}

/* ---- Fields that reach settings indirectly -------------------------------------------------- */

static bool lists_stage(const struct field *samplers, int32_t stage)
{
    for (size_t i = 0; i < samplers->value.n_ids; i++)
        if (samplers->value.ids[i] == stage)
            return true;
    return false;
}

/* `samplers` is an order too, but for the penalties and DRY, which always precede the stages. */
static sampling_status derive_order(sampling_request *request)
{
    const struct field *samplers = request_field(request, TARGET_SAMPLERS);
    if (!samplers)
        return SAMPLING_OK;
    struct field order = *samplers;
    order.target = SAMPLING_ORDER;
    order.value = (struct field_value){.ids = malloc(N_SETTINGS * sizeof(int32_t))};
    if (!order.value.ids)
        return OUT_OF_MEMORY(&request->error);
    for (size_t i = 0; i < samplers->value.n_ids; i++)
        if (target_row(samplers->value.ids[i])->stage)
            order.value.ids[order.value.n_ids++] = samplers->value.ids[i];
    return request_keep(request, &order);
}

/* The entry of `samplers` without which a setting is off, or -1. As in llama.cpp, mirostat needs
 * none. */
static int32_t stage_enabling(int setting)
{
    switch (setting) {
    case SAMPLING_REPETITION_PENALTY:
    case SAMPLING_FREQUENCY_PENALTY:
    case SAMPLING_PRESENCE_PENALTY:
        return SAMPLING_REPETITION_PENALTY;
    case SAMPLING_DRY_MULTIPLIER:
        return SAMPLING_DRY_MULTIPLIER;
    case SAMPLING_DYNATEMP_RANGE:
        return SAMPLING_TEMPERATURE;
    case SAMPLING_MIROSTAT:
        return -1;
    default:
        return target_row(setting)->stage ? setting : -1;
    }
}

static sampling_status impose_setting(sampling_request *request, const struct field *cause,
                                      int setting, double value)
{
    return blame_field(request, cause,
                       sampling_set(request->sampler, (sampling_setting)setting, value));
}

static sampling_status switch_off_unlisted(sampling_request *request, bool greedy)
{
    const struct field *samplers = request_field(request, TARGET_SAMPLERS);
    for (int setting = 0; samplers && setting < N_SETTINGS; setting++) {
        int32_t stage = stage_enabling(setting);
        if (stage >= 0 && !lists_stage(samplers, stage) &&
            !(greedy && stage == SAMPLING_TEMPERATURE))
            TRY(impose_setting(request, samplers, setting, target_row(setting)->default_value));
    }
    return SAMPLING_OK;
}

static sampling_status apply_switches(sampling_request *request)
{
    const struct field *do_sample = request_field(request, TARGET_DO_SAMPLE);
    bool greedy = do_sample && do_sample->value.number == 0;
    TRY(switch_off_unlisted(request, greedy));
    if (greedy) {
        TRY(impose_setting(request, do_sample, SAMPLING_TEMPERATURE, 0));
        return impose_setting(request, do_sample, SAMPLING_DYNATEMP_RANGE, 0);
    }
    if (do_sample && !request_field(request, SAMPLING_TEMPERATURE) &&
        current_setting(request, SAMPLING_TEMPERATURE) == 0)
        return impose_setting(request, do_sample, SAMPLING_TEMPERATURE, 1);
    return SAMPLING_OK;
}

/* A budget with nothing to force would be dropped in silence. */
static sampling_status check_thinking_budget(sampling_request *request)
{
    const struct field *budget = request_field(request, SAMPLING_THINKING_BUDGET);
    if (budget && budget->value.number >= 0 &&
        setting_list(&request->sampler->settings, SAMPLING_THINKING_END)->n_ids == 0)
        return REFUSE(&request->error, "%s: the model's thinking_end tokens are not set",
                      budget->name);
    return SAMPLING_OK;
}

/* ---- The stop matcher ----------------------------------------------------------------------- */

struct joined_strings {
    const char *bytes;
    const uint32_t *lengths;
};

static const char *take_joined_string(void *source, size_t *size)
{
    struct joined_strings *rest = source;
    *size = *rest->lengths++;
    rest->bytes += *size;
    return rest->bytes - *size;
}

/* The values have been checked, so only memory can fail. */
static sampling_status apply_stop_fields(sampling_request *request)
{
    const struct field *strings = request_field(request, TARGET_STOP_STRINGS);
    if (strings) {
        struct joined_strings joined = {strings->value.bytes, strings->value.lengths};
        TRY(stop_take_strings(request->stop, strings->value.n_lengths, take_joined_string,
                              &joined));
    }
    const struct field *include = request_field(request, TARGET_INCLUDE_STOP);
    if (include)
        TRY(sampling_stop_set(request->stop, SAMPLING_STOP_FIELD_INCLUDE,
                              include->value.number != 0));
    double min_tokens = current_setting(request, SAMPLING_MIN_TOKENS);
    if (min_tokens > 0 || request_field(request, SAMPLING_MIN_TOKENS))
        TRY(sampling_stop_set(request->stop, SAMPLING_STOP_FIELD_MIN_TOKENS, (int64_t)min_tokens));
    return SAMPLING_OK;
}

sampling_status request_apply(sampling_request *request)
{
    TRY(derive_order(request));

    /* The dialect completes an order, so it goes first. */
    TRY(apply_setting_field(request, SAMPLING_DIALECT));
    for (int setting = 0; setting < N_SETTINGS; setting++)
        if (setting != SAMPLING_DIALECT)
            TRY(apply_setting_field(request, setting));
    TRY(apply_switches(request));
    TRY(check_thinking_budget(request));
    return apply_stop_fields(request) == SAMPLING_OK ? SAMPLING_OK : OUT_OF_MEMORY(&request->error);
}

sampling_status request_logprobs(sampling_request *request, sampling_request_result *result)
{
    const struct field *want = request_field(request, TARGET_WANT_LOGPROBS);
    const struct field *count = request_field(request, TARGET_N_LOGPROBS);
    const struct field *final = request_field(request, TARGET_FINAL_LOGPROBS);
    int32_t n_alternatives = count ? (int32_t)count->value.number : 0;
    if (want && want->value.number == 0 && n_alternatives)
        return REFUSE(&request->error, "%s asks for logprobs, but %s is false", count->name,
                      want->name);

    /* "logprobs": 0 wants the drawn token's; "top_logprobs": 0 and "n_probs": 0 are defaults. */
    bool wanted = want ? want->value.number != 0
                       : n_alternatives || (count && count->shape == SHAPE_FLAG_OR_COUNT);
    result->n_top_logprobs = wanted ? n_alternatives : -1;
    result->logprobs_mode =
        final && final->value.number != 0 ? SAMPLING_LOGPROBS_FINAL : SAMPLING_LOGPROBS_RAW;
    return SAMPLING_OK;
}
