// Written to Node-API, so that one build loads in every version of Node.
#include <node_api.h>

#include <string>

namespace {

napi_value SayHello(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value argument;
  napi_get_cb_info(env, info, &count, &argument, nullptr, nullptr);

  size_t length = 0;
  if (napi_get_value_string_utf8(env, argument, nullptr, 0, &length) != napi_ok) {
    napi_throw_type_error(env, "ERR_INVALID_ARG_TYPE", "sayHello takes a name");
    return nullptr;
  }
  std::string name(length, '\0');
  napi_get_value_string_utf8(env, argument, name.data(), length + 1, nullptr);

  const std::string greeting = "Hello, " + name + "!";
  napi_value result;
  napi_create_string_utf8(env, greeting.data(), greeting.size(), &result);
  return result;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_value function;
  napi_create_function(env, "sayHello", NAPI_AUTO_LENGTH, SayHello, nullptr, &function);
  napi_set_named_property(env, exports, "sayHello", function);
  return exports;
}
