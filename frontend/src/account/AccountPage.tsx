import { HistoryOutlined } from "@ant-design/icons";
import { App, Button, Form, Input, Tag } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useMe } from "@/app/session";
import { fieldError, problemsOf } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Initial } from "@/ui/Initial";
import { Page, Section } from "@/ui/Page";
import { Refusal } from "@/ui/ProblemList";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import styles from "./account.module.css";
import { PasswordForm } from "./PasswordForm";
import { useProfile, useUpdateProfile, type Profile } from "./queries";
import { useText } from "./text";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const t = useText();
  const navigate = useNavigate();
  const ownActivity = `${paths.installationAudit()}?${new URLSearchParams({ user: useMe().username })}`;
  return (
    <Page
      title={t("title")}
      actions={
        <Button icon={<HistoryOutlined aria-hidden />} onClick={() => void navigate(ownActivity)}>
          {t("activity")}
        </Button>
      }
    >
      <Loaded query={useProfile()}>
        {(profile) => (
          <div className={styles.sections}>
            <Section title={t("profile")}>
              <div className={styles.padded}>
                <ProfileForm profile={profile} />
              </div>
            </Section>
            <Section title={t("password.title")}>
              <div className={styles.padded}>
                {profile.has_password ? <PasswordForm /> : <span className="quiet">{t("password.external")}</span>}
              </div>
            </Section>
            <Tokens />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function ProfileForm({ profile }: { profile: Profile }) {
  const t = useText();
  const common = useCommonText();
  const { message } = App.useApp();
  const me = useMe();
  const update = useUpdateProfile();
  const [typed, setTyped] = useState<Partial<Profile>>({});
  const { first_name, last_name } = { ...profile, ...typed };

  function save() {
    update.mutate(
      { first_name, last_name },
      {
        onSuccess: () => {
          setTyped({});
          void message.success(t("saved"));
        },
      },
    );
  }

  function field(name: "first_name" | "last_name", label: string) {
    return (
      <FormField label={label} error={fieldError(update.error, name)}>
        <Input
          maxLength={64}
          value={typed[name] ?? profile[name]}
          onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
        />
      </FormField>
    );
  }

  return (
    <Form layout="vertical" onFinish={save}>
      <div className={styles.identity}>
        <Initial name={profile.username} round />
        <div>
          <strong className="truncate">{profile.username}</strong>
          <span className="quiet truncate">{profile.email}</span>
        </div>
        {me.is_admin && <Tag color="processing">{t("admin")}</Tag>}
      </div>
      {field("first_name", t("firstName"))}
      {field("last_name", t("lastName"))}
      {update.error && !problemsOf(update.error).length && (
        <Form.Item>
          <Refusal error={update.error} />
        </Form.Item>
      )}
      <Button
        type="primary"
        htmlType="submit"
        disabled={first_name === profile.first_name && last_name === profile.last_name}
        loading={update.isPending}
      >
        {common("save")}
      </Button>
    </Form>
  );
}
