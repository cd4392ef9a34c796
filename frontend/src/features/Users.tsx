import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { addressOf, useModelsOfView } from "@/lineage/queries";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import styles from "./features.module.css";
import { type FeatureView, useOnlineState } from "./queries";
import { useText } from "./text";

type Use = readonly [name: string, address: string, detail: string];

/** The models that were trained with a view, and the services that look it up. */
export function Users({ view }: { view: FeatureView }) {
  const [t, project] = [useText(), useProject().name];
  return (
    <>
      <Section title={t("users.models")}>
        <Loaded query={useModelsOfView(view.name)}>
          {({ items }) => (
            <Uses
              none={t("users.noModels")}
              uses={items.map(({ model, training_set: name }) => [
                model,
                addressOf(project, { kind: "model", name: model }),
                t("users.trainedOn", { name }),
              ])}
            />
          )}
        </Loaded>
      </Section>
      <Section title={t("users.services")}>
        <Loaded query={useOnlineState(view)}>
          {({ services }) => (
            <Uses
              none={t("users.noServices")}
              uses={services.map(({ service, revision }) => [
                service,
                paths.service(project, service),
                t("users.revision", { revision }),
              ])}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Uses({ uses, none }: { uses: Use[]; none: string }) {
  if (!uses.length) return <p className={styles.none}>{none}</p>;
  return (
    <dl className={styles.details}>
      {uses.map(([name, address, detail]) => (
        <div key={name + detail}>
          <dt>
            <Link to={address}>{name}</Link>
          </dt>
          <dd className="quiet">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}
