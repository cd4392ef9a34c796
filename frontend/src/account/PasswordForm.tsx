import { App, Button, Form, Input } from "antd";
import { useState } from "react";
import { ApiError } from "@/api/client";
import { useMe } from "@/app/session";
import { fieldError, problemsOf } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Refusal } from "@/ui/ProblemList";
import { useChangePassword } from "./queries";
import { useText } from "./text";

const SHORTEST = 8;
const BLANK = { current: "", new: "", again: "" };

export function PasswordForm() {
  const t = useText();
  const { message } = App.useApp();
  const me = useMe();
  const change = useChangePassword();
  const [typed, setTyped] = useState(BLANK);
  const [tried, setTried] = useState(false);

  const rule = t("password.rule", { count: SHORTEST });
  const own = {
    current: typed.current ? undefined : t("password.missing"),
    new: [...typed.new].length < SHORTEST ? rule : undefined,
    again: typed.again === typed.new ? undefined : t("password.differs"),
  };
  const current = fieldError(change.error, "current_password");
  const throttled = change.error instanceof ApiError && change.error.status === 429;
  const refused = {
    current: current && !throttled ? t("password.wrong") : current,
    new: fieldError(change.error, "new_password"),
    again: undefined,
  };

  function submit() {
    setTried(true);
    if (Object.values(own).some(Boolean) || change.isPending) return;
    change.mutate(
      { current_password: typed.current, new_password: typed.new },
      {
        onSuccess: () => {
          setTyped(BLANK);
          setTried(false);
          void message.success(t("password.changed"));
        },
      },
    );
  }

  function field(name: keyof typeof BLANK) {
    const error = (tried ? own[name] : undefined) ?? refused[name];
    return (
      <FormField label={t(`password.${name}`)} error={error}>
        <Input.Password
          autoComplete={name === "current" ? "current-password" : "new-password"}

          placeholder={name === "new" ? rule : undefined}
          value={typed[name]}
          onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
        />
      </FormField>
    );
  }

  return (
    <Form layout="vertical" onFinish={submit}>
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={me.username} />
      {field("current")}
      {field("new")}
      {field("again")}
      {change.error && !problemsOf(change.error).length && (
        <Form.Item>
          <Refusal error={change.error} />
        </Form.Item>
      )}
      <Button htmlType="submit" loading={change.isPending}>
        {t("password.change")}
      </Button>
    </Form>
  );
}
