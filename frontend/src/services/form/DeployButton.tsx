import { DownOutlined, PlusOutlined, RocketOutlined } from "@ant-design/icons";
import { Button, type ButtonProps, Dropdown } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import type { VersionSummary } from "@/models/queries";
import { useNeedsRole } from "@/ui/role";
import { type ServiceSummary, useAllServices } from "../queries";
import { subjectOf } from "../wording";
import { NewServiceDialog } from "./NewServiceDialog";
import { RevisionDialog } from "./RevisionDialog";
import { useFormText } from "./text";

/** To a new service, or to one of the project's. Either form is complete as it opens. */
export function DeployButton({ version, ...look }: { version: VersionSummary } & Pick<ButtonProps, "size" | "type">) {
  const t = useFormText();
  const [navigate, needsRole, query] = [useNavigate(), useNeedsRole(), useAllServices()];
  const [target, setTarget] = useState<ServiceSummary | "new">();
  const close = () => setTarget(undefined);
  const { model, number, reference, framework } = version;
  const servesIt = ({ current }: ServiceSummary) => Number(current.model === model);
  const services = (query.data ?? []).toSorted((a, b) => servesIt(b) - servesIt(a));
  const items = [
    { key: "new", icon: <PlusOutlined aria-hidden />, label: t("newService"), onClick: () => setTarget("new") },
    { type: "divider" as const },
    ...services.map((service) => ({
      key: `service ${service.name}`,
      label: <span className="truncate">{service.name}</span>,
      extra: service.current.model && subjectOf(service.current),
      onClick: () => setTarget(service),
    })),
  ];
  const button = {
    ...look,
    ...needsRole,
    icon: <RocketOutlined aria-hidden />,
    "aria-label": t("deployVersion", { reference }),
  };
  return (
    <>
      {services.length ? (
        <Dropdown
          autoFocus
          trigger={["click"]}
          placement="bottomRight"
          disabled={needsRole.disabled}
          menu={{ items, style: { maxHeight: 360, overflow: "auto" } }}
        >
          <Button {...button}>
            {t("deploy")} <DownOutlined aria-hidden style={{ fontSize: 10 }} />
          </Button>
        </Dropdown>
      ) : (
        <Button {...button} disabled={needsRole.disabled || query.isPending} onClick={() => setTarget("new")}>
          {t("deploy")}
        </Button>
      )}
      {target === "new" && (
        <NewServiceDialog
          spec={{ model: reference, server: framework === "other" ? "plain" : "cubeyard" }}
          name={services.some(({ name }) => name === model) ? `${model}-v${number}` : undefined}
          onClose={close}
        />
      )}
      {target && target !== "new" && (
        <RevisionDialog
          service={target}
          model={reference}
          onClose={close}
          onDeployed={() => void navigate(paths.service(target.project, target.name))}
        />
      )}
    </>
  );
}
