package io.squire.regression;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String FE = "io.squire.fe..";
    private static final String BE = "io.squire.be..";
    private static final String COMMON = "io.squire.common..";
    private static final String CLI = "io.squire.cli..";
    private static final String GENERATED = "io.squire.fe.sql.grammar..";

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.squire.fe", "io.squire.be", "io.squire.common", "io.squire.cli");

    @Test
    void frontendAndBackendMeetOnlyOverThrift() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(BE, CLI)
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAnyPackage(BE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(FE, CLI)
                .check(PRODUCT);
    }

    @Test
    void noNativeCodeCanTakeAFrontendDown() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.lance..", "org.apache.arrow..")
                .check(PRODUCT);
    }

    @Test
    void noStateIsStatic() {
        fields().that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage(GENERATED)
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .check(PRODUCT);
        noFields()
                .that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage(GENERATED)
                .should()
                .haveRawType(JavaClass.Predicates.resideInAPackage("java.util.concurrent.."))
                .check(PRODUCT);
    }

    @Test
    void nodesAreGivenTheirClock() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, BE, COMMON)
                .and()
                .haveSimpleNameNotEndingWith("Main")
                .should()
                .accessTargetWhere(
                        DescribedPredicate.describe("the time of day is read", ArchitectureTest::readsTimeOfDay))
                .check(PRODUCT);
    }

    private static boolean readsTimeOfDay(JavaAccess<?> access) {
        return access.getTarget()
                .getFullName()
                .matches(
                        "java\\.lang\\.System\\.currentTimeMillis\\(\\)|java\\.time\\.\\w+\\.(now\\(\\)|system(UTC|DefaultZone)\\(\\))|java\\.time\\.(Clock|InstantSource)\\.system\\(.*");
    }
}
