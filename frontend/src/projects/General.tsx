import { useQueryClient } from "@tanstack/react-query";
import { App, Button, Form, Input } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { projectsQuery, useCan, useMe, useProject } from "@/app/session";
import { useErrorMessage, useReportError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Initial } from "@/ui/Initial";
import { Section } from "@/ui/Page";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import styles from "./projects.module.css";
import { DESCRIPTION_LENGTH, isLastOwner, removeMember, useDescribeProject, useMembers } from "./queries";
import { useText } from "./text";

export function About() {
  const t = useText();
  const common = useCommonText();
  const { message } = App.useApp();
  const project = useProject();
  const isOwner = useCan("owner");
  const describe = useDescribeProject(project.name);
  const explain = useErrorMessage();
  const [typed, setTyped] = useState<string>();
  const description = typed ?? project.description;

  function save() {
    describe.mutate(description, {
      onSuccess: () => {
        setTyped(undefined);
        void message.success(t("saved"));
      },
    });
  }

  return (
    <Section title={t("about")}>
      <Form layout="vertical" style={{ padding: 16 }} onFinish={save}>
        <Form.Item>
          <div className={styles.row}>
            <Initial name={project.name} />
            <div className={styles.lines}>
              <strong className="truncate">{project.name}</strong>
              <small>
                {t("created")} <Time at={project.created_at} />
              </small>
            </div>
          </div>
        </Form.Item>
        <FormField
          label={common("description")}
          error={describe.error && explain(describe.error)}
          help={!isOwner && t("needsOwner")}
        >
          <Input.TextArea
            autoSize={{ minRows: 3, maxRows: 12 }}
            maxLength={DESCRIPTION_LENGTH}
            readOnly={!isOwner}
            placeholder={t("noDescription")}
            value={description}
            onChange={(event) => setTyped(event.target.value)}
          />
        </FormField>
        <Button
          type="primary"
          htmlType="submit"
          disabled={description === project.description}
          loading={describe.isPending}
        >
          {common("save")}
        </Button>
      </Form>
    </Section>
  );
}

export function Leave() {
  const t = useText();
  const { modal } = App.useApp();
  const navigate = useNavigate();
  const queries = useQueryClient();
  const report = useReportError();
  const { name } = useProject();
  const me = useMe();
  const members = useMembers(name).data ?? [];
  const own = members.find(({ username }) => username === me.username);
  const needed = isLastOwner(own, members);

  const help = t(me.is_admin ? "leave.adminHelp" : "leave.help");

  async function leave() {
    await removeMember(name, me.username);
    await navigate(paths.projects()); // first, or this page would ask for what it may no longer read
    await queries.invalidateQueries({ queryKey: projectsQuery.queryKey, exact: true });
  }

  function confirm() {
    modal.confirm({
      title: t("leave.confirm", { name }),
      content: help,
      okText: t("leave.title"),
      okButtonProps: { danger: true },
      onOk: () => leave().catch(report),
    });
  }

  return (
    <div className={`panel ${styles.spread}`}>
      <div className={styles.lines}>
        <strong>{t("leave.title")}</strong>
        <small>{needed ? t("leave.lastOwner") : help}</small>
      </div>
      <Button danger disabled={!own || needed} onClick={confirm}>
        {t("leave.title")}
      </Button>
    </div>
  );
}
