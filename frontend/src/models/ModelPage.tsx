import { DeploymentUnitOutlined, DiffOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { useAddress } from "@/ui/address";
import { Page, Section } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { Empty, Loaded } from "@/ui/states";
import { AliasLinks } from "./marks";
import { MoreActions } from "./MoreActions";
import { type Model, MOST_COMPARED, useModel, useVersions } from "./queries";
import { useRegisterButton } from "./RegisterDialog";
import { useText } from "./text";
import { VersionTable } from "./VersionTable";

export function ModelPage() {
  return (
    <Loaded query={useModel(useParams().model ?? "")}>{(model) => <Shown key={model.name} model={model} />}</Loaded>
  );
}

function Shown({ model }: { model: Model }) {
  const [t, project, navigate] = [useText(), useProject().name, useNavigate()];
  const [address, change] = useAddress();
  const cursor = address.get("cursor") ?? undefined;
  const chosen = address.getAll("version").map(Number).filter(Number.isInteger);
  const versions = useVersions(model.name, cursor);
  const register = useRegisterButton(model.name);
  const newestTwo = versions.data?.items.slice(0, 2).map(({ number }) => number) ?? [];
  const compared = (chosen.length ? chosen : newestTwo).toSorted((a, b) => a - b);
  const compare = model.version_count > 1 && (
    <Button
      icon={<DiffOutlined aria-hidden />}
      disabled={compared.length < 2 || compared.length > MOST_COMPARED}
      title={t("compare.how", { most: MOST_COMPARED })}
      onClick={() => void navigate(paths.compareVersions(project, model.name, compared))}
    >
      {chosen.length ? t("compare.chosen", { chosen: chosen.length }) : t("compare.verb")}
    </Button>
  );
  return (
    <Page
      title={model.name}
      trail={[{ label: useAppText()("models"), to: paths.models(project) }]}
      badge={<AliasLinks model={model} />}
      description={model.description}
      actions={
        <>
          {register.button}
          <MoreActions target={{ model: model.name }} description={model.description} />
        </>
      }
    >
      <Section title={t("versions")} actions={compare}>
        <Loaded query={versions}>
          {({ items, next_cursor }) => (
            <>
              {items.length ? (
                <VersionTable versions={items} chosen={chosen} onChoose={(version) => change({ version, cursor })} />
              ) : (
                <Empty icon={<DeploymentUnitOutlined />} title={t("noVersions")}>
                  {register.button}
                </Empty>
              )}
              <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
            </>
          )}
        </Loaded>
      </Section>
      {register.dialog}
    </Page>
  );
}
